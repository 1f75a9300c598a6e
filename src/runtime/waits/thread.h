/* The waits' share in the life of a thread. */
#ifndef SONDE_WAITS_THREAD_H
#define SONDE_WAITS_THREAD_H

#include "runtime/core/thread.h"

/* These act on the calling thread. `position` is the stack pointer that a signal interrupted. */
void waits_start(struct thread *thread);
void waits_tick(struct thread *thread, uintptr_t position);
void waits_sample(struct thread *thread, uintptr_t position);
/* Both bring its whole account up to date. */
void waits_settle(struct thread *thread);
void waits_finish(struct thread *thread);

#endif
