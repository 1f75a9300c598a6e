/* Splits a thread's time off the CPU into sleep and waiting for a CPU. */
#ifndef SONDE_WAITS_SCHEDULE_H
#define SONDE_WAITS_SCHEDULE_H

#include "runtime/core/thread.h"

void schedule_start(struct thread *thread);

/* Reads the caller's clocks, and enters its time off the CPU since the last mark. If it never gave
 * up the CPU, it was preempted. Else the sleepers get their shares, and the rest is unclaimed.
 * Returns the time now. */
uint64_t schedule_mark(struct thread *thread);

/* Call just after a mark that is outside all calls. */
void schedule_keep_up(struct thread *thread);
bool schedule_is_behind(const struct thread *thread); /* whether that has work to do */

/* Whether marks around single calls have taken less than their share of the thread's time. */
static inline bool schedule_can_mark(const struct thread *thread)
{
    return thread->waits.mark_credit_ns > 0;
}

/* Marks that count against that share. */
void schedule_mark_before_call(struct thread *thread);
void schedule_mark_after_call(struct thread *thread);

/* Enters `calls` calls that took `wall_ns` in all, and are likely to have slept for `share` of
 * that. The next mark gives their row its sleep. */
void schedule_add_sleeper(struct thread *thread, struct raw_wait *row, uint64_t wall_ns,
                          uint32_t calls, float share);

/* Enters the scheduler's own account of any thread's waits for a CPU. It opens a file, so it is
 * kept for a thread's end. */
void schedule_read_queued(struct raw_thread *account, uint64_t base_ns);

/* Brings the caller's account up to date, with that where it is worth the cost. */
void schedule_settle(struct thread *thread);

static inline uint64_t time_between(uint64_t earlier_ns, uint64_t later_ns)
{
    return later_ns > earlier_ns ? later_ns - earlier_ns : 0;
}

#endif
