/* What each thread keeps for the sampler. */
#ifndef SONDE_STATE_SAMPLER_H
#define SONDE_STATE_SAMPLER_H

#include <stdbool.h>
#include <stdint.h>

/* A sample of a deep stack, which also stands for those that follow it closely. */
struct costly_sample {
    struct raw_sample *record; /* in the stream, or NULL */
    uintptr_t position;        /* the stack pointer */
    uint64_t spacing_ns;       /* the weight at which the next walk is due */
};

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

#endif
