#include "runtime/sampler/neighbours.h"

#include "runtime/core/clock.h"

enum { THREADS_PER_TICK = 4 };

/* The thread may end meanwhile and its block pass to another. An account stays mapped. */
static void witness(const struct thread *thread)
{
    struct raw_thread *account = __atomic_load_n(&thread->account, __ATOMIC_ACQUIRE);
    uint64_t base_ns = thread->cpu_base_ns;

    if (!account || !account->tid)
        return;
    uint64_t cpu_ns = clock_read(thread_clock(account->tid, CPU_CLOCK_EXACT));
    if (cpu_ns > base_ns + account->witnessed_cpu_ns && !account->has_ended)
        account->witnessed_cpu_ns = cpu_ns - base_ns;
}

void neighbours_tick(const struct thread *caller)
{
    struct thread *thread = recording.image->next_witnessed;

    if (!thread)
        thread = recording.image->threads;
    for (int i = 0; thread && i < THREADS_PER_TICK; i++, thread = thread->next)
        if (thread != caller && thread->is_live)
            witness(thread);
    recording.image->next_witnessed = thread;
}
