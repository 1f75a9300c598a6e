#include "compat/gptl/memory.h"

#include "common/base/plain.h"
#include "compat/gptl/messages.h"
#include "compat/gptl/rank.h"
#include "compat/gptl/state.h"
#include "runtime/core/fields.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static _Atomic double logged_resident;

static void note_field(const char *key, const char *value, void *context)
{
    struct gptl_memory *memory = context;
    double *field = strcmp(key, "VmSize") == 0  ? &memory->size
                    : strcmp(key, "VmRSS") == 0 ? &memory->resident
                    : strcmp(key, "VmHWM") == 0 ? &memory->peak
                                                : NULL;

    if (field)
        *field = (double)strtoull(value, NULL, 10) / 1024;
}

/* Not getrusage: its peak includes that of the program that was here before exec. */
bool gptl_memory_read(struct gptl_memory *memory)
{
    int saved_errno = errno;

    *memory = (struct gptl_memory){0};
    fields_read(FIELDS_OWN_STATUS, note_field, memory);
    errno = saved_errno;
    return memory->size > 0;
}

/* The rank's own file, which the first line starts afresh; or stderr. */
static FILE *open_log(void)
{
    static atomic_flag is_begun = ATOMIC_FLAG_INIT;
    int rank = gptl_world_rank();
    char path[32];

    if (rank < 0)
        return stderr;
    snprintf(path, sizeof path, "procsiz.%06d", rank);
    if (!atomic_flag_test_and_set(&is_begun))
        remove(path);
    FILE *file = fopen(path, "ae");
    return file ? file : stderr;
}

void gptl_memory_log(const char *edge, const char *name, size_t length)
{
    double logged = logged_resident;
    int saved_errno = errno;
    struct gptl_memory memory;
    char text[256];

    if (!gptl_memory_read(&memory) ||
        memory.resident <= logged * (1 + 0.01 * gptl_option(GPTLmem_growth)) ||
        !atomic_compare_exchange_strong(&logged_resident, &logged, memory.resident))
        return;
    snprintf(text, sizeof text, "%s %.*s", edge, (int)length, name);
    FILE *out = open_log();
    flockfile(out);
    plain_write(out, text);
    fprintf(out, " RSS grew to %8.2f MB\n", memory.resident);
    funlockfile(out);
    if (out != stderr)
        fclose(out);
    errno = saved_errno;
}

void gptl_memory_log_reset(void)
{
    logged_resident = 0;
}

static int read_for(const char *call, struct gptl_memory *memory)
{
    return gptl_memory_read(memory) ? 0 : gptl_error(call, "cannot read " FIELDS_OWN_STATUS);
}

PUBLIC int GPTLget_memusage(float *peak)
{
    struct gptl_memory memory;

    if (!peak)
        return gptl_null_error(__func__);
    int result = read_for(__func__, &memory);
    *peak = (float)memory.peak;
    return result;
}

PUBLIC int GPTLget_procsiz(float *size, float *resident)
{
    struct gptl_memory memory;

    if (!size || !resident)
        return gptl_null_error(__func__);
    int result = read_for(__func__, &memory);
    *size = (float)memory.size;
    *resident = (float)memory.resident;
    return result;
}

static void print_tagged(const char *call, const char *tag, const char *text)
{
    int saved_errno = errno;

    flockfile(stdout);
    printf("%s: ", call);
    plain_write(stdout, tag ? tag : "");
    printf(" %s\n", text);
    funlockfile(stdout);
    errno = saved_errno;
}

PUBLIC int GPTLprint_memusage(const char *tag)
{
    struct gptl_memory memory;
    char text[64];

    if (read_for(__func__, &memory) != 0)
        return -1;
    snprintf(text, sizeof text, "rss=%f MB", memory.peak);
    print_tagged(__func__, tag, text);
    return 0;
}

PUBLIC int GPTLprint_rusage(const char *tag)
{
    struct rusage usage = {0};
    struct gptl_memory memory;
    char text[384];

    if (read_for(__func__, &memory) != 0)
        return -1;
    getrusage(RUSAGE_SELF, &usage);
    snprintf(text, sizeof text,
             "usr=%.3f s sys=%.3f s maxrss=%.2f MB minflt=%ld majflt=%ld inblock=%ld oublock=%ld "
             "nvcsw=%ld nivcsw=%ld",
             gptl_seconds_of(usage.ru_utime), gptl_seconds_of(usage.ru_stime), memory.peak,
             usage.ru_minflt, usage.ru_majflt, usage.ru_inblock, usage.ru_oublock, usage.ru_nvcsw,
             usage.ru_nivcsw);
    print_tagged(__func__, tag, text);
    return 0;
}
