#include "runtime/counters/process.h"

#include "common/base/syscall.h"

struct counter_process *_Atomic counter_process;

static struct counter_process *map_process(void)
{
    struct counter_process *fresh = map_pages(sizeof *fresh), *other = NULL;

    if (fresh && (SYSCALL(madvise, fresh, sizeof *fresh, MADV_WIPEONFORK) != 0 ||
                  !atomic_compare_exchange_strong(&counter_process, &other, fresh)))
        SYSCALL(munmap, fresh, sizeof *fresh);
    return counter_process;
}

uint64_t counter_generation(void)
{
    static _Atomic uint64_t latest;
    struct counter_process *process = counter_process ? counter_process : map_process();
    uint64_t none = 0;

    if (!process)
        return 0;
    if (process->generation == 0)
        atomic_compare_exchange_strong(&process->generation, &none, ++latest);
    return process->generation;
}
