/* Samples each thread's stack as it uses CPU time. A timer on its CPU clock fires at every
 * scheduler tick and finds the time in the kernel; a perf event, where one opens, takes over the
 * time in user mode. */
#ifndef SONDE_SAMPLER_SAMPLER_H
#define SONDE_SAMPLER_SAMPLER_H

#include "runtime/core/export.h"

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* Ignored by default, so it is harmless if it is pending across an exec; and it never queues. */
#define SAMPLE_SIGNAL SIGURG

struct thread;

/* A sample of a deep stack, which also stands for those that follow it closely. */
struct costly_sample {
    struct raw_sample *record; /* in the stream, or NULL */
    uintptr_t position;        /* the stack pointer */
    uint64_t spacing_ns;       /* the weight at which the next walk is due */
};

/* One thread's state. */
struct sampler {
    volatile bool is_on;
    volatile bool is_handling; /* the thread is in the signal handler */
    _Atomic bool has_timer;
    volatile bool has_ended_wait; /* a sample came in by the mask of a call like sigsuspend */
    bool is_perf_refused, was_deep;
    int timer;
    int perf_number; /* the descriptor that the event had, which its signals still name */
    void *_Atomic perf_page;
    uint32_t ticks;
    uint64_t user_ns, kernel_ns;           /* the ticked clocks, when last read */
    uint64_t user_owed_ns, kernel_owed_ns; /* their growth that no sample stands for yet */
    uint64_t counted_ns;                   /* CPU time that the triggers have accounted for */
    struct costly_sample costly[2];        /* in user mode, and in the kernel */
};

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
