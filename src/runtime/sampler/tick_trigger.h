/* The timer on a thread's CPU clock, which signals at each scheduler tick that finds it running. */
#ifndef SONDE_SAMPLER_TICK_TRIGGER_H
#define SONDE_SAMPLER_TICK_TRIGGER_H

#include "runtime/core/thread.h"

/* A timer on a thread's CPU clock that sends it the sampler's signal with `value`. False if it
 * would take more than sonde's share of the user's queue of signals. */
bool cpu_timer_create(int tid, void *value, int *timer);
void cpu_timer_delete(int timer);

/* For the calling thread. */
void tick_trigger_start(struct thread *thread);
/* For any thread; false if it had no timer. */
bool tick_trigger_stop(struct thread *thread);

/* Each timer takes a place in the user's queue of signals. This gives back that of the idlest
 * thread, for a program that has found the queue full; false if there is none. */
bool tick_trigger_give_way(void) EXPORTED(tick_trigger_give_way);

/* The thread whose timer sent this signal, or NULL if it is not from one. */
struct thread *tick_trigger_thread(const siginfo_t *info);

#endif
