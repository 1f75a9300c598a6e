/* The signal that says "look at the sets' values now". It is the one that glibc keeps for
 * pthread_cancel, and that the sampler uses too: no program blocks, handles or waits for it. */
#ifndef SONDE_COUNTERS_OVERFLOW_SIGNAL_H
#define SONDE_COUNTERS_OVERFLOW_SIGNAL_H

#include "runtime/core/kernel_action_x86_64.h"
#include "runtime/counters/counters.h"

enum { OVERFLOW_SIGNAL = 32 };

/* Installs its handler for good, unless the sampler's is there to pass it on. */
void overflow_signal_take(void);

/* For the sampler: whether to pass this signal on, and to what. */
bool overflow_signal_is_one(const siginfo_t *info);
struct kernel_action overflow_signal_action(void);

/* Has a timer send it to a thread. */
struct sigevent overflow_signal_event(int tid);

/* Has a perf event send it to the caller, each time that it has grown by `period` in user mode.
 * Returns the page that keeps the event alive, or NULL. */
void *overflow_signal_trigger(struct perf_code code, int64_t period);

#endif
