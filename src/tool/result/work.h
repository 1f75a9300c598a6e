/* Exact counts, summed from a counted result's executions. */
#ifndef SONDE_RESULT_WORK_H
#define SONDE_RESULT_WORK_H

#include "tool/result/profile.h"

struct work {
    int64_t of[COUNT_KINDS];
};

static inline bool is_counted(const struct profile *profile)
{
    return profile->run.counting != COUNTING_NONE;
}

void work_add(struct work *sum, const struct work *part);
void work_add_execution(struct work *sum, const struct profile *profile,
                        const struct execution *execution);

/* Of all threads. */
struct work work_total(const struct profile *profile);

#endif
