#include "tool/export/export.h"

#include "tool/result/target.h"

#include <string.h>

const struct export_format export_formats[] = {
#define FORMAT(name, suffix, meaning) {#name, suffix, export_##name, &name##_kind},
#include "tool/export/formats.def"
#undef FORMAT
    {0},
};

struct export_job {
    const struct export_source *source;
    const struct export_format *format;
};

static int write_job(void *context, FILE *out, struct error *error)
{
    const struct export_job *job = context;

    return job->format->write(job->source, out, error);
}

int export_save(const struct export_source *source, const struct export_format *format,
                const char *output, struct error *error)
{
    if (target_is_file(output, source->path))
        return error_set(error, "cannot write %s: it is the result that is being exported", output);
    return target_print(&(struct output){output, format->kind, source->profile->audience},
                        write_job, &(struct export_job){source, format}, error);
}
