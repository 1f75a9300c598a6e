#include "common/stream/run.h"

#include "common/base/syscall.h"

#include <string.h>

uint64_t raw_run_streams_offset(const struct raw_run *run)
{
    return (sizeof *run + run->text_size + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
}

uint64_t raw_run_claim(struct raw_run *run, uint64_t size)
{
    uint64_t offset = run->claimed;

    do
        if (offset + size > run->file_size)
            return 0;
    while (!atomic_compare_exchange_weak(&run->claimed, &offset, offset + size));
    return offset;
}

enum { FACT_WAYS = 4 };

static size_t first_way(uint64_t fact)
{
    return (fact >> 32) % (RAW_FACTS / FACT_WAYS) * FACT_WAYS;
}

/* The newest comes first, and the oldest drops out. */
void raw_run_learn(struct raw_run *run, uint64_t fact)
{
    uint32_t moved = (uint32_t)fact | 1;

    for (size_t way = 0; way < FACT_WAYS && moved; way++)
        moved = atomic_exchange(&run->facts[first_way(fact) + way], moved);
}

bool raw_run_knows(const struct raw_run *run, uint64_t fact)
{
    for (size_t way = 0; way < FACT_WAYS; way++)
        if (run->facts[first_way(fact) + way] == ((uint32_t)fact | 1))
            return true;
    return false;
}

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
