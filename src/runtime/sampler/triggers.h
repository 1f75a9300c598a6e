/* The two sources of the sampling signal. All of this acts on the calling thread, and is safe in
 * a signal handler. */
#ifndef SONDE_SAMPLER_TRIGGERS_H
#define SONDE_SAMPLER_TRIGGERS_H

#include "runtime/core/thread.h"

void trigger_start_timer(struct thread *thread);

/* Does nothing if the event is open, was refused, or cannot be opened just now. */
void trigger_try_perf(struct thread *thread);

/* Between these no trigger sends a signal, unless the thread has no timer. A tick that falls
 * between them signals at the end. */
void triggers_pause(struct thread *thread);
void triggers_resume(struct thread *thread);

/* Another thread may call this one. */
void triggers_stop(struct thread *thread);

/* Which trigger sent a signal; 0 if it is the program's own. */
enum raw_trigger trigger_of(const siginfo_t *info) EXPORTED(trigger_of);

/* The thread that a trigger's signal is for, or NULL. */
struct thread *trigger_thread(const siginfo_t *info);

#endif
