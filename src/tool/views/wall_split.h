/* Where the selected threads' wall time went, and which of their waiting is mere idleness. */
#ifndef SONDE_VIEWS_WALL_SPLIT_H
#define SONDE_VIEWS_WALL_SPLIT_H

#include "tool/views/selection.h"
#include "tool/views/table.h"

#define NO_WAITS "This result holds no waits."
#define WAITS_ARE_TOTALS \
    "Waits are totals of the whole run, so they cannot follow --time, --region or --outside-mpi."

enum wall_part { WALL_USER, WALL_KERNEL, WALL_SPINNING, WALL_BLOCKED, WALL_QUEUED, WALL_PARTS };

struct wall_parts {
    uint64_t ns[WALL_PARTS];
};

struct wall_split {
    const struct selection *selection;
    bool is_known; /* the run kept waits, and the filter passes whole threads; else sums are 0 */
    struct wall_parts *threads; /* by thread, selected or not; zero if it has no record */
    struct wall_parts sum;      /* of the selected threads */
    uint64_t idle_ns;           /* a part of the sum's blocked time */
    bool *is_idle;              /* beside the profile's `waits` */
};

struct wall_split wall_split_of(const struct selection *selection);
void wall_split_free(struct wall_split *split);

/* A part's column in a table of threads, whose key is also the summary's. */
struct column wall_part_column(enum wall_part part);

static inline uint64_t wall_working_ns(const struct wall_parts *parts)
{
    return parts->ns[WALL_USER] + parts->ns[WALL_KERNEL];
}

static inline uint64_t wall_cpu_ns(const struct wall_parts *parts)
{
    return wall_working_ns(parts) + parts->ns[WALL_SPINNING];
}

static inline uint64_t wall_runnable_ns(const struct wall_parts *parts)
{
    return wall_cpu_ns(parts) + parts->ns[WALL_QUEUED];
}

static inline uint64_t wall_life_ns(const struct wall_parts *parts)
{
    return wall_runnable_ns(parts) + parts->ns[WALL_BLOCKED];
}

/* Waits have threads and stacks, but no moments and no regions. */
static inline bool filter_cuts_waits(const struct filter *filter)
{
    return filter->from_ns || filter->to_ns || filter->region || filter->outside_mpi;
}

static inline bool selection_holds_wait(const struct selection *selection,
                                        const struct wait_total *wait)
{
    return selection->threads[wait->thread] && !filter_cuts_waits(&selection->filter) &&
           (!selection->stacks || (wait->stack != NONE && selection->stacks[wait->stack]));
}

#endif
