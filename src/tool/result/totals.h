/* Sums over all samples. SQL cannot unpack the samples, so its views read these instead. */
#ifndef SONDE_RESULT_TOTALS_H
#define SONDE_RESULT_TOTALS_H

#include "tool/result/heap_sites.h"
#include "tool/result/region_totals.h"
#include "tool/result/work.h"

/* Bounds what the call tree adds to a file, however varied the stacks are. */
enum { TOTALS_MOST_CALLS = 2000 };

struct self_cost {
    uint64_t ns, kernel_ns, samples;
};

struct function_total {
    struct self_cost self;
    uint64_t total_ns; /* a recursive function counts once */
};

struct line_total {
    struct frame frame;
    struct self_cost self;
};

/* A line's own exact counts. */
struct line_count {
    struct frame frame;
    int64_t of[MEASURES];
};

/* A function as called through one chain of functions. */
struct call_total {
    uint32_t parent, function;
    uint64_t self_ns, total_ns;
    uint64_t omitted_ns; /* of the callees that are too light to be kept */
};

/* A function is NONE if it is unknown. */
struct wait_place {
    struct frame caller, holder;
    const char *kind;
};

struct totals {
    VEC(struct function_total) functions; /* beside the profile's */
    VEC(struct self_cost) threads;        /* beside the profile's */
    VEC(struct line_total) lines;
    VEC(struct line_count) line_counts;
    VEC(struct call_total) calls;     /* the heaviest; a parent comes before its children */
    VEC(struct region_total) regions; /* beside the profile's paths */
    VEC(struct frame) mpi_callers;    /* beside the profile's MPI calls; the function may be NONE */
    VEC(struct wait_place) wait_places; /* beside the profile's waits */
    VEC(struct heap_line) heap_lines;
    VEC(struct frame) directives; /* beside its parallel regions */
};

/* The profile must be valid. */
struct totals totals_of(const struct profile *profile);
void totals_free(struct totals *totals);

#endif
