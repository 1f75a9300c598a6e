/* What each thread keeps for the sampler. */
#ifndef SONDE_STATE_SAMPLER_H
#define SONDE_STATE_SAMPLER_H

#include "runtime/unwind/unwind.h"

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A sample of a deep stack, which also stands for those that follow it closely. */
struct costly_sample {
    struct raw_sample *record; /* in the stream, or NULL */
    uintptr_t position;        /* the stack pointer */
    uint64_t spacing_ns;       /* the weight at which the next walk is due */
};

/* See runtime/sampler/wakings.h. */
struct wakings {
    uint64_t cpu_ns;  /* by the event's clock, at the last reading; 0 if this event has had none */
    uint64_t sleeps;  /* up to then */
    int64_t drift_ns; /* of the thread's clock, ahead of the event's */
    uint64_t owed_ns; /* what no sample stands for yet */
};

struct perf_trigger {
    struct perf_event_mmap_page *_Atomic ring; /* NULL while there is no event */
    size_t ring_bytes;                         /* of its records */
    uint64_t position;                         /* of the next record to read */
    uint32_t overflows_left;                   /* before the event stops */
    uint64_t opened_ns;                        /* the thread's CPU time at the event's start */
    uint64_t next_weight_ns;
    uint64_t overflows, signals; /* of all its events */
    struct wakings wakings;
    bool is_refused;
    bool is_too_costly; /* the thread is switched so often */
};

struct schedule_reading {
    uint64_t time_ns, cpu_ns;
    uint64_t sleeps, switches;
    uint32_t ticks;
};

/* See runtime/sampler/masked_wait.h. */
struct masked_call {
    long number;          /* of the system call */
    const sigset_t *mask; /* NULL if none is open */
};

/* The last whole walk, if its stack was too deep to keep. */
struct cut_walk {
    uintptr_t position;
    uint64_t spacing_ns, due_in_ns;
    struct cut_stack stack;
};

struct sampler {
    volatile bool is_on;
    volatile bool is_handling; /* the thread is in the signal handler */
    _Atomic bool has_timer;
    bool was_deep;
    int timer;
    uint32_t ticks;
    struct perf_trigger perf;
    struct masked_call masked_call;
    volatile uintptr_t held_back_in; /* the function that the next signal was held back in, or 0 */
    struct schedule_reading schedule;
    struct schedule_reading switching;     /* when its switches were last judged */
    uint64_t starved_until_ns;             /* it lately went without ticks */
    uint64_t user_ns, kernel_ns;           /* the ticked clocks, when last read */
    uint64_t user_owed_ns, kernel_owed_ns; /* their growth that no sample stands for yet */
    uint64_t tick_cpu_ns;                  /* the thread's CPU time at the last tick */
    uint64_t perf_sampled_ns;              /* the weight of all samples by perf */
    struct costly_sample costly[2];        /* in user mode, and in the kernel */
    struct cut_walk cut;
};

#endif
