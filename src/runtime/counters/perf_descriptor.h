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

/* Both open it for a thread, in the group of `leader` unless that is -1. The first returns a
 * descriptor or a negative errno. */
int perf_event_open(const struct perf_event_attr *attr, int tid, int leader);
int perf_descriptor_open(struct perf_descriptor *descriptor, const struct perf_event_attr *attr,
                         int tid, int leader);

/* Whether it opens; this takes no descriptor from the program. */
int perf_event_try(struct perf_event_attr attr);

/* A program that closes all descriptors gets the low numbers back, and then never meets this one.
 */
void perf_descriptor_move_high(struct perf_descriptor *descriptor);
bool perf_descriptor_is_ours(const struct perf_descriptor *descriptor);
void perf_descriptor_close(const struct perf_descriptor *descriptor);

/* Explains a failure to open, and returns its error as counters.h has it. */
int perf_diagnose(int error, const struct perf_event_attr *attr, struct counter_problem *problem);

static inline bool perf_needs_pmu(uint32_t type)
{
    return type != PERF_TYPE_SOFTWARE && type != PERF_TYPE_TRACEPOINT;
}

static inline bool perf_is_clock(uint32_t type, uint64_t config)
{
    return type == PERF_TYPE_SOFTWARE && config <= PERF_COUNT_SW_TASK_CLOCK;
}

#endif
