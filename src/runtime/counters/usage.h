/* Parts made of the kernel's plain totals, for the sources that name them. */
#ifndef SONDE_COUNTERS_USAGE_H
#define SONDE_COUNTERS_USAGE_H

#include "runtime/counters/memory.h"
#include "runtime/counters/source.h"

/* Makes the event count the CPU time as cycles at this rate. */
int usage_try_cycles(uint64_t khz, struct counter_event *event, struct counter_problem *problem);

int usage_open(const struct counter_request *request, void **part, struct counter_problem *problem);
int usage_start(void *part, struct counter_problem *problem);
int usage_read(void *part, int64_t *values, uint64_t *scaled);
int usage_reset(void *part);

/* All but `open`. */
#define USAGE_OPERATIONS \
    .close = counter_release, .start = usage_start, .read = usage_read, .reset = usage_reset

enum { KHZ_PER_GHZ = 1000000 };

#endif
