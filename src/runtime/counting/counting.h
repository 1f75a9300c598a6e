/* Counts the run's events for each thread and region, and keeps the totals in the stream. */
#ifndef SONDE_COUNTING_COUNTING_H
#define SONDE_COUNTING_COUNTING_H

#include "runtime/core/thread.h"

/* Once in a program, before its first thread begins. */
void counting_init(void);
/* In the child of a fork, before its thread begins. */
void counting_follow_fork(void);

/* Each is called by the thread itself; counting_tick in its signal handler. */
void counting_begin(struct thread *thread);
void counting_tick(struct thread *thread);
void counting_end(struct thread *thread);

/* Brings all totals up to date, since the image may end now. Safe in a signal handler. */
void counting_settle(enum raw_ending ending);

#endif
