/* Samples each thread's stack as it uses CPU time. A timer on its CPU clock fires at every
 * scheduler tick and finds the time in the kernel; a perf event, where one opens, takes over the
 * time in user mode. */
#ifndef SONDE_SAMPLER_SAMPLER_H
#define SONDE_SAMPLER_SAMPLER_H

#include "runtime/export.h"

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* glibc keeps this signal for pthread_cancel. Its calls let no program block it, handle it or wait
 * for it, and run times that make their own calls leave it alone for glibc's sake. */
#define SAMPLE_SIGNAL 32

struct thread;

/* The time between samples, for a rate that was asked for. */
uint64_t sampler_period(uint32_t hz);

void sampler_init(void);

/* Both act on the calling thread. sampler_finish is false if its signal stack is still in use. */
void sampler_start(struct thread *thread);
bool sampler_finish(struct thread *thread);

/* Stops the triggers of any thread. */
void sampler_stop(struct thread *thread);

/* Takes the samples of a caller that still has the signal blocked, and counts the time lost. */
void sampler_settle(struct thread *thread);

/* Makes sure that no sample is pending in the next program, which it would kill. */
void sampler_before_exec(void) EXPORTED(sampler_before_exec);

/* The signal handler. */
void sampler_on_signal(int number, siginfo_t *info, void *context) EXPORTED(sampler_on_signal);

#endif
