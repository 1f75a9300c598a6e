/* Exact counts, summed from a counted result's executions. */
#ifndef SONDE_RESULT_WORK_H
#define SONDE_RESULT_WORK_H

#include "common/isa/measures.h"
#include "tool/result/profile.h"

struct work {
    int64_t of[COUNT_KINDS];
};

static inline bool is_counted(const struct profile *profile)
{
    return profile->run.counting != COUNTING_NONE;
}

static inline int64_t work_value(const struct work *work, enum measure measure)
{
    return measure_value(measure, work->of);
}

/* Whether it is one of the few that summaries show. */
static inline bool measure_is_headline(enum measure measure)
{
    return measure == MEASURE_INSTRUCTIONS || measure == MEASURE_FLOPS ||
           measure == MEASURE_LOADS || measure == MEASURE_STORES || measure == MEASURE_BYTES;
}

void work_add(struct work *sum, const struct work *part);
void work_add_execution(struct work *sum, const struct profile *profile,
                        const struct execution *execution);

/* Of all threads. */
struct work work_total(const struct profile *profile);

#endif
