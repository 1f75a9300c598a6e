/* The inside of a part made of perf events. */
#ifndef SONDE_COUNTERS_PERF_PART_H
#define SONDE_COUNTERS_PERF_PART_H

#include "runtime/counters/perf.h"

enum { MOST_CORE_KINDS = 3 };

struct perf_reading {
    uint64_t count, enabled_ns, running_ns;
};

/* An event on one kind of core. The counters of a group follow its leader. */
struct perf_counter {
    struct perf_descriptor descriptor;
    size_t event;
    size_t group_size; /* 0 unless it leads */
    const volatile struct perf_event_mmap_page *page;
    struct perf_reading start;
};

struct perf_part {
    const struct counter_request *request;
    uint64_t generation;
    int tid;               /* that the counters count; 0 if they are to be opened anew */
    const void *thread;    /* its thread pointer */
    bool is_single;        /* one event, so that reads need not have the slower format of a group */
    bool has_pages;        /* for rdpmc, on every counter */
    uint64_t split_events; /* that have a counter on each kind of core */
    /* Triggers only signal overflow. The kernel stops an event that overflows too often, so they
     * follow the counters as events of their own. */
    size_t count, trigger_count;
    struct perf_counter counters[];
};

/* Reads a leader's group through the kernel, into one reading for each of its counters. */
int perf_read_group(const struct perf_part *part, const struct perf_counter *leader,
                    struct perf_reading *readings);

#endif
