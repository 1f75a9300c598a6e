/* Splits a thread's time off the CPU into sleep and waiting for a CPU. */
#ifndef SONDE_WAITS_SCHEDULE_H
#define SONDE_WAITS_SCHEDULE_H

#include "runtime/core/thread.h"

void schedule_start(struct thread *thread);

/* Reads the caller's clocks, and enters its time off the CPU since the last mark: as unclaimed
 * sleep if it gave up the CPU meanwhile, else as preempted. Returns the time now. */
uint64_t schedule_mark(struct thread *thread);

/* Enters the scheduler's own account of any thread's waits for a CPU. It opens a file, so it is
 * kept for a thread's end. */
void schedule_read_queued(struct raw_thread *account, uint64_t base_ns);

static inline uint64_t time_between(uint64_t earlier_ns, uint64_t later_ns)
{
    return later_ns > earlier_ns ? later_ns - earlier_ns : 0;
}

#endif
