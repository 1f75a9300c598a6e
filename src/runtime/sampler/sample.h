/* Writes one sample of the calling thread. */
#ifndef SONDE_SAMPLER_SAMPLE_H
#define SONDE_SAMPLER_SAMPLE_H

#include "runtime/core/thread.h"

/* Where a trigger found the thread. */
struct sighting {
    const ucontext_t *context; /* NULL if it has moved on since, and only `address` is known */
    uintptr_t address;
    uint64_t time_ns, weight_ns;
    uint64_t cpu_ns; /* the thread's CPU time */
    bool in_kernel, by_perf;
    bool is_waking; /* it stands for wakings, and has no place */
};

/* The caller has the sampling signal blocked. */
void sample_take(struct thread *thread, const struct sighting *sighting) EXPORTED(sample_take);

#endif
