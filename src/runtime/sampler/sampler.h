/* Samples each thread's stack as it uses CPU time. A timer on its CPU clock fires at every
 * scheduler tick and finds the time in the kernel; a perf event, where one opens, takes over the
 * time in user mode. */
#ifndef SONDE_SAMPLER_SAMPLER_H
#define SONDE_SAMPLER_SAMPLER_H

#include "runtime/export.h"

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* Ignored by default, so it is harmless if it is pending across an exec; and it never queues. */
#define SAMPLE_SIGNAL SIGURG

struct thread;

/* The time between samples, for a rate that was asked for. */
uint64_t sampler_period(uint32_t hz);

void sampler_init(void);

/* Both act on the calling thread. sampler_finish is false if its signal stack is still in use. */
void sampler_start(struct thread *thread);
bool sampler_finish(struct thread *thread);

/* Counts the time lost by a caller that still has the signal blocked. */
void sampler_settle(struct thread *thread);

/* The signal handler. */
void sampler_on_signal(int number, siginfo_t *info, void *context) EXPORTED(sampler_on_signal);

#endif
