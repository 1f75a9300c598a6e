/* The life of one call. The caller holds the thread's call track. */
#ifndef SONDE_WAITS_CALLS_H
#define SONDE_WAITS_CALLS_H

#include "runtime/core/thread.h"

/* Ends the open call for now. If it does return later, it gets the rest of its time then. */
void calls_cut(struct thread *thread);

/* Makes a call that a stand-in began by itself the open one. */
void calls_take_over(struct thread *thread);

/* Counts those that signal handlers made while the thread's state was in use. */
void calls_count_missed(struct thread *thread);

#endif
