/* The cost of each line, or each instruction, of some functions. */
#ifndef SONDE_ANNOTATE_SITES_H
#define SONDE_ANNOTATE_SITES_H

#include "tool/views/selection.h"

/* Time on the stack, where a recursive visit counts once. */
struct inclusive {
    uint64_t ns;
    uint32_t open_visits;
};

struct callee {
    uint32_t function;
    bool is_inlined;
    struct inclusive total;
};

struct site {
    uint32_t function;
    uint32_t unit;     /* a source file, perhaps NONE, or an object */
    uint64_t position; /* a line of that file, or an address in that object */
};

/* Exact counts, in a counted result. */
struct counted {
    struct work work;      /* like self time, without that of code inlined at a line */
    uint64_t instructions; /* with those inlined there */
};

static inline uint64_t counted_inlined(const struct counted *counted)
{
    return counted->instructions - (uint64_t)counted->work.of[COUNT_INSTRUCTIONS];
}

struct site_cost {
    struct site site;
    struct cost self;
    struct inclusive total;
    struct counted counted;
    VEC(struct callee) callees; /* the heaviest first */
};

struct function_cost {
    struct cost self;
    struct inclusive total;
    struct counted counted;
    const struct site_cost *sites; /* by unit, then position */
    size_t site_count;
};

struct sites {
    VEC(struct site_cost) all;
    struct function_cost *functions; /* beside the profile's */
};

/* Exact counts have no call stacks, so they cannot follow a filter by function. */
static inline bool sites_have_counts(const struct selection *selection)
{
    return selection_has_work(selection) && !selection->functions;
}

/* Sums the functions flagged in `wanted`. With NULL for `addresses` the sites are lines. Otherwise
 * they are instructions, `addresses` has the start of each location's, and a function's
 * instructions include those of the functions inlined in it. */
struct sites sites_sum(const struct selection *selection, const bool *wanted,
                       const uint64_t *addresses);
void sites_free(struct sites *sites);

/* NULL if the function spent nothing there. */
const struct site_cost *sites_find(const struct function_cost *cost, uint32_t unit,
                                   uint64_t position);

#endif
