/* Sums of counts. */
#ifndef SONDE_RESULT_COUNT_TOTALS_H
#define SONDE_RESULT_COUNT_TOTALS_H

#include "tool/result/profile.h"

/* A zeroed total is empty. */
struct count_total {
    int64_t whole;
    double real;
    uint32_t known, missing; /* how many counts had a value, and how many had none */
    uint32_t flags;          /* COUNT_SCALED and COUNT_INCOMPLETE */
    uint32_t thread;         /* of the last known count */
    bool is_shared; /* several threads saw a process-wide event, so the sum means nothing */
};

void count_total_add(struct count_total *total, const struct profile *profile,
                     const struct count *count);

static inline bool count_total_has_value(const struct count_total *total)
{
    return total->known && !total->is_shared;
}

#endif
