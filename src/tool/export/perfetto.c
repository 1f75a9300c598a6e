#include "tool/export/export.h"

int export_perfetto(const struct export_source *source, FILE *out, struct error *error)
{
    (void)out;
    return error_set(error, "cannot export %s: this build has no Perfetto writer", source->path);
}
