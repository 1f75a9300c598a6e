/* A thread's clock starts when it is woken, but its perf event only once it has been switched in,
 * and a tick in between is the idle task's. On an idle CPU of a virtual machine that is tens of
 * microseconds a waking, which no trigger meets. The two clocks drift apart by it, so the drift
 * gets samples of its own. Safe in a signal handler. */
#ifndef SONDE_SAMPLER_WAKINGS_H
#define SONDE_SAMPLER_WAKINGS_H

#include "runtime/core/thread.h"
#include "runtime/sampler/perf_trigger.h"

/* For an overflow that has only just come, before its stack is walked. */
void wakings_measure(struct thread *thread, const struct overflow *overflow);
/* Call once the overflow has its own sample. */
void wakings_sample(struct thread *thread, const struct overflow *overflow);

#endif
