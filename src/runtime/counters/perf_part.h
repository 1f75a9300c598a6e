/* The inside of a part made of perf events. */
#ifndef SONDE_COUNTERS_PERF_PART_H
#define SONDE_COUNTERS_PERF_PART_H

#include "runtime/counters/perf.h"

enum { MOST_CORE_KINDS = 3 };

/* The PMU of each kind of core, if there are several. Else one, which is 0. */
struct core_kinds {
    uint64_t types[MOST_CORE_KINDS];
    size_t count;
};

struct perf_reading {
    uint64_t count, enabled_ns, running_ns;
};

/* An event on one kind of core. The counters of a group follow its leader. */
struct perf_counter {
    struct perf_descriptor descriptor;
    size_t event;
    size_t group_size;                                         /* 0 unless it leads */
    enum { KEPT_BY_PMU, KEPT_IN_RING, KEPT_BY_CLOCK } keeping; /* without its descriptor */
    const volatile struct perf_event_mmap_page *page;
    struct perf_reading start;
};

struct perf_part {
    const struct counter_request *request;
    struct core_kinds kinds; /* for its generic events */
    uint64_t generation;
    int tid;               /* that the counters count; 0 if they are to be opened anew */
    const void *thread;    /* its thread pointer */
    bool is_single;        /* one event, so that reads need not have the slower format of a group */
    bool has_pages;        /* for rdpmc, on every counter */
    uint64_t split_events; /* that have a counter on each kind of core */
    /* Its descriptors are closed as soon as it runs: the mapped pages keep the events alive. */
    bool is_mapped_only;
    struct perf_event_attr refused; /* the last that did not open */
    size_t count;
    struct perf_counter counters[];
};

/* Reads a leader's group through the kernel, into one reading for each of its counters. */
int perf_read_group(const struct perf_part *part, const struct perf_counter *leader,
                    struct perf_reading *readings);

/* Sets how the counter is kept, and what that needs in `attr`. */
void perf_choose_keeping(struct perf_counter *counter, struct perf_event_attr *attr);
size_t perf_mapped_bytes(const struct perf_counter *counter);

/* Like perf_read_group, for a part that is mapped only. */
int perf_read_mapped(const struct perf_part *part, const struct perf_counter *leader,
                     struct perf_reading *readings);

/* A consistent reading of a hardware counter's page, with the PMU's register added for the counted
 * thread if `is_own`. Returns whether the counter is on the PMU, with that register readable. */
bool perf_read_page(const struct perf_counter *counter, bool is_own, struct perf_reading *reading);

#endif
