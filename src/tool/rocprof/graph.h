/* The rows of one profile file: a tree, or a flat list, for each thread. */
#ifndef SONDE_ROCPROF_GRAPH_H
#define SONDE_ROCPROF_GRAPH_H

#include "tool/result/profile.h"

enum graph_metric {
    GRAPH_REGIONS,
    GRAPH_SAMPLED_WALL,
    GRAPH_SAMPLED_CPU,
    GRAPH_SHARE,
    GRAPH_METRICS
};

/* Of the calls that ended, or of the samples that were taken. */
struct laps {
    uint64_t count;
    double mean, least, greatest;
    double scatter; /* the squared distances from the mean, summed */
};

/* Its figures are in seconds, or in percent for GRAPH_SHARE. */
struct graph_row {
    const char *name;
    uint32_t thread, depth;
    uint32_t parent; /* only while the graph is built */
    uint64_t count;
    double sum, self;
    struct laps laps;
};

/* Threads come in order, each depth first with the greatest sum first; if flat, by self time. */
struct graph {
    enum graph_metric metric;
    VEC(struct graph_row) rows;
};

/* Whether some CPU time fell in a pause or outside the sampling window. */
bool profile_has_pauses(const struct profile *profile);

/* Blocked time is not known by moment, so it is left out unless `with_waits`. */
struct graph graph_build(const struct profile *profile, enum graph_metric metric, bool is_flat,
                         bool with_waits);

#endif
