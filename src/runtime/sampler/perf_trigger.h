/* The perf event that signals a thread after each period of its CPU time, if it is then in user
 * mode. Each overflow also leaves a record in a ring, which holds the event open in place of a
 * descriptor. Unless named otherwise, these act on the caller and are safe in a signal handler. */
#ifndef SONDE_SAMPLER_PERF_TRIGGER_H
#define SONDE_SAMPLER_PERF_TRIGGER_H

#include "runtime/export.h"

#include <stdbool.h>
#include <stdint.h>

struct schedule_reading;
struct thread;

struct overflow {
    uintptr_t address;
    uint64_t time_ns, weight_ns;
    uint64_t cpu_ns; /* the thread's CPU time */
};

bool perf_trigger_may_open(const struct thread *thread);
/* At a thread's start: opens its event if the run can afford that. */
void perf_trigger_start(struct thread *thread);
/* Later: opens it if there is none, or if the last has sent all its signals. */
void perf_trigger_keep_open(struct thread *thread);
/* Leaves a thread with short turns to the timer, unless the user asked for a high rate, or far too
 * many or too few ticks meet it: then it wakes in step with them, and only perf is fair to it. */
void perf_trigger_judge_turns(struct thread *thread, const struct schedule_reading *now);
void perf_trigger_close(struct thread *thread);
/* For another thread, which may be reading its ring. */
void perf_trigger_revoke(struct thread *thread);

/* The oldest overflow that has not been read; false if there is none. */
bool perf_trigger_next(struct thread *thread, struct overflow *overflow);
/* Whether there have been more overflows than signals. */
bool perf_trigger_owes_signal(const struct thread *thread);

/* PR_TASK_PERF_EVENTS_DISABLE, for all of the caller's events but this one. */
long perf_trigger_disable_others(void) EXPORTED(perf_trigger_disable_others);

#endif
