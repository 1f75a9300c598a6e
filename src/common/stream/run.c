#include "common/stream/run.h"

#include <string.h>

void raw_run_note_miss(struct raw_run *run, enum raw_miss_cause cause, int error, const char *path)
{
    uint32_t index = atomic_fetch_add(&run->miss_count, 1);

    if (index >= RAW_NAMED_MISSES)
        return;
    struct raw_miss *miss = &run->misses[index];
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    memcpy(miss->program, name, strnlen(name, sizeof miss->program - 1));
    miss->error = error;
    atomic_store(&miss->cause, cause);
}
