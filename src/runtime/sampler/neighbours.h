/* A process that is killed, or that exits by a raw call as Go does, settles no accounts. So that a
 * thread's time since its last sample is not lost then, ticks read the other threads' clocks. */
#ifndef SONDE_SAMPLER_NEIGHBOURS_H
#define SONDE_SAMPLER_NEIGHBOURS_H

#include "runtime/core/thread.h"

/* Takes the next few threads in turn. */
void neighbours_tick(const struct thread *caller);

#endif
