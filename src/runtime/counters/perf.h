/* Parts made of perf events, for the sources that name them. */
#ifndef SONDE_COUNTERS_PERF_H
#define SONDE_COUNTERS_PERF_H

#include "runtime/counters/perf_descriptor.h"

/* Opens the event once, and stores the code in its `code`. */
int perf_try(struct perf_code code, struct counter_event *event, struct counter_problem *problem);

int perf_open(const struct counter_request *request, void **part, struct counter_problem *problem);
void perf_close(void *part);
int perf_start(void *part, struct counter_problem *problem);
void perf_stop(void *part);
int perf_read(void *part, int64_t *values, uint64_t *scaled);
int perf_reset(void *part);

#define PERF_OPERATIONS                                                             \
    .open = perf_open, .close = perf_close, .start = perf_start, .stop = perf_stop, \
    .read = perf_read, .reset = perf_reset

#endif
