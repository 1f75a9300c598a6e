/* The timers and samples of each region path, summed over threads. */
#ifndef SONDE_RESULT_REGION_TOTALS_H
#define SONDE_RESULT_REGION_TOTALS_H

#include "tool/result/profile.h"

struct timed_thread {
    uint32_t thread;
    uint64_t ns;
};

struct region_total {
    struct region_timer sum; /* as if one thread had made all the calls; no `thread` or `path` */
    double scatter;          /* the ended calls' squared distances from their mean, summed */
    uint32_t threads;
    struct timed_thread fastest, slowest; /* by total time, among the threads that entered it */
    uint64_t self_cpu_ns, total_cpu_ns;
    uint64_t samples; /* interrupts, in it and in the regions inside it */
};

/* What counts. */
struct region_choice {
    const bool *threads;
    bool (*holds)(const void *context, const struct sample *sample);
    const void *context;
};

/* Adds the figures of `timer` to those of `sum`. */
void region_timer_add(struct region_timer *sum, const struct region_timer *timer);

/* An array beside `region_paths`, for the caller to free. A NULL choice takes everything. */
struct region_total *region_totals(const struct profile *profile,
                                   const struct region_choice *choice);

#endif
