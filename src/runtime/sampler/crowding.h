/* Notices that the caller's core is crowded, and asks for it to be dithered: see
 * common/stream/dither.h. Safe in a signal handler. */
#ifndef SONDE_SAMPLER_CROWDING_H
#define SONDE_SAMPLER_CROWDING_H

#include "runtime/core/thread.h"

/* At the thread's start, at each signal before its tick is counted, and at its end. */
void crowding_start(struct thread *thread);
void crowding_check(struct thread *thread);
void crowding_finish(struct thread *thread);

#endif
