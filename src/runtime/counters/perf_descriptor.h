/* One open perf event. The program may close its descriptor or put another file there, so the
 * event's id is checked before each change and in each read. */
#ifndef SONDE_COUNTERS_PERF_DESCRIPTOR_H
#define SONDE_COUNTERS_PERF_DESCRIPTOR_H

#include "runtime/counters/source.h"

#include <linux/perf_event.h>

struct perf_descriptor {
    int number;
    uint64_t id;
};

/* Opens it for the calling thread, in the group of `leader` unless that is -1. */
int perf_descriptor_open(struct perf_descriptor *descriptor, const struct perf_event_attr *attr,
                         int leader);
bool perf_descriptor_is_ours(const struct perf_descriptor *descriptor);
void perf_descriptor_close(const struct perf_descriptor *descriptor);

/* Has its overflows send OVERFLOW_SIGNAL to the calling thread. */
int perf_descriptor_signal(const struct perf_descriptor *descriptor);

/* Explains a failure to open, and returns its error as counters.h has it. */
int perf_diagnose(int error, const struct perf_event_attr *attr, struct counter_problem *problem);

static inline bool perf_needs_pmu(uint32_t type)
{
    return type != PERF_TYPE_SOFTWARE && type != PERF_TYPE_TRACEPOINT;
}

#endif
