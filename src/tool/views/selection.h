/* The samples that pass the user's filters, summed by stack. */
#ifndef SONDE_VIEWS_SELECTION_H
#define SONDE_VIEWS_SELECTION_H

#include "common/base/error.h"
#include "tool/result/work.h"

/* A zeroed filter passes everything. */
struct filter {
    /* Each is an id, a name, a shell pattern, or several with commas between. */
    VEC(const char *) threads, processes;
    VEC(const char *) ranks; /* each is numbers and ranges: "0,4-7" */
    bool only_ranks;         /* no process that is part of no rank, such as mpirun */
    bool outside_mpi;        /* no sample from inside an MPI call */
    bool without_idle;       /* no idle waits, under a metric that has waits */
    uint64_t from_ns, to_ns; /* from <= time < to; a `to_ns` of 0 is no bound */
    const char *function;    /* only stacks that hold it; as for lookup_functions */
    const char *region;      /* only samples inside it; as for lookup_regions */
    bool no_inline;          /* inlined code counts as the function that holds it */
};

/* What a selection's costs measure; wall_selection.h makes all but the first. */
enum metric { METRIC_CPU, METRIC_WALL, METRIC_BLOCKED };

/* Flags of the samples that such a selection adds; no result holds them. */
enum { SAMPLE_IDLE = 1 << 29, SAMPLE_OFF_CPU = 1 << 30 };

struct cost {
    uint64_t ns;
    uint64_t kernel_ns, estimate_ns; /* parts of `ns` */
    uint64_t other_ns;               /* the part that is not known to be user or kernel time */
    uint64_t samples;                /* interrupts: derived samples add only time */
    uint64_t off_cpu_ns;             /* a part of `ns`, unless the metric is CPU time */
    uint64_t idle_ns;                /* a part of that */
};

struct selection {
    const struct profile *profile;
    struct filter filter; /* its lists stay the caller's */
    enum metric metric;

    /* What the filter lets through, by index. */
    bool *processes, *threads;
    bool *ranks;              /* by number, missing ones too */
    uint32_t rank_count;      /* of the job; 0 without one */
    bool *functions, *stacks; /* NULL without filter.function */
    bool *regions;            /* by a sample's `region`; NULL without filter.region */

    struct cost *stack_costs; /* the samples whose whole stack this is */
    struct cost total;        /* remainders included */
    uint64_t attributed_ns;
    struct work work; /* of the selected threads, whatever else the filter says */
};

/* Fails, and leaves nothing to free, if a filter names something that the profile lacks. */
int selection_make(const struct profile *profile, const struct filter *filter,
                   struct selection *selection, struct error *error);
void selection_free(struct selection *selection);

uint32_t selection_count_ranks(const struct selection *selection);

static inline bool filter_picks_threads(const struct filter *filter)
{
    return filter->threads.count || filter->processes.count || filter->ranks.count;
}

/* Whether it passes only a part of a region's calls; timers and counts cover them all. */
static inline bool filter_cuts_regions(const struct filter *filter)
{
    return filter->from_ns || filter->to_ns || filter->function;
}

/* Likewise for MPI calls. */
static inline bool filter_cuts_calls(const struct filter *filter)
{
    return filter_cuts_regions(filter) || filter->region;
}

/* Whether it passes only a part of a thread's time, for which the kernel keeps no account. */
static inline bool filter_cuts_threads(const struct filter *filter)
{
    return filter_cuts_calls(filter) || filter->outside_mpi;
}

static inline bool selection_holds(const struct selection *selection, const struct sample *sample)
{
    const struct filter *filter = &selection->filter;

    return (sample->thread == NONE ? !filter_picks_threads(filter) && !filter->only_ranks
                                   : selection->threads[sample->thread]) &&
           !(filter->outside_mpi && sample->flags & SAMPLE_MPI) &&
           !(filter->without_idle && sample->flags & SAMPLE_IDLE) &&
           sample->time_ns >= filter->from_ns &&
           (!filter->to_ns || sample->time_ns < filter->to_ns) &&
           (!selection->regions || selection->regions[sample->region]) &&
           (!selection->stacks || selection->stacks[sample->stack]);
}

/* Exact counts know neither moments nor regions. */
static inline bool selection_has_work(const struct selection *selection)
{
    const struct filter *filter = &selection->filter;

    return is_counted(selection->profile) && !filter->from_ns && !filter->to_ns && !filter->region;
}

/* The frames of a location that count, innermost first: indexes in `frames`. */
struct frame_range {
    uint32_t first, end;
};

static inline struct frame_range selection_frames_at(const struct selection *selection,
                                                     uint32_t location)
{
    const struct location *at = &selection->profile->locations.items[location];
    uint32_t end = at->first_frame + at->frame_count;

    return (struct frame_range){selection->filter.no_inline ? end - 1 : at->first_frame, end};
}

/* Those of a stack's last location. */
static inline struct frame_range selection_frames(const struct selection *selection, uint32_t stack)
{
    return selection_frames_at(selection, selection->profile->stacks.items[stack].location);
}

/* The function that was running. */
static inline uint32_t selection_leaf(const struct selection *selection, uint32_t stack)
{
    return selection->profile->frames.items[selection_frames(selection, stack).first].function;
}

static inline bool selection_is_remainder(const struct selection *selection, uint32_t stack)
{
    const struct function *functions = selection->profile->functions.items;

    return functions[selection_leaf(selection, stack)].kind == FUNCTION_REMAINDER;
}

static inline struct cost cost_of_sample(const struct sample *sample)
{
    return (struct cost){
        .ns = sample->weight_ns,
        .kernel_ns = sample->flags & SAMPLE_KERNEL ? sample->weight_ns : 0,
        .estimate_ns = sample->flags & SAMPLE_ESTIMATE ? sample->weight_ns : 0,
        .off_cpu_ns = sample->flags & SAMPLE_OFF_CPU ? sample->weight_ns : 0,
        .idle_ns = sample->flags & SAMPLE_IDLE ? sample->weight_ns : 0,
        .samples = !(sample->flags & SAMPLE_DERIVED),
    };
}

static inline void cost_add(struct cost *sum, struct cost cost)
{
    sum->ns += cost.ns;
    sum->kernel_ns += cost.kernel_ns;
    sum->estimate_ns += cost.estimate_ns;
    sum->other_ns += cost.other_ns;
    sum->off_cpu_ns += cost.off_cpu_ns;
    sum->idle_ns += cost.idle_ns;
    sum->samples += cost.samples;
}

/* No interrupt saw a remainder, so its time is not taken for user time. */
static inline struct cost cost_as_remainder(struct cost cost)
{
    cost.other_ns = cost.ns - cost.kernel_ns;
    return cost;
}

static inline uint64_t cost_user_ns(struct cost cost)
{
    return cost.ns - cost.kernel_ns - cost.other_ns - cost.off_cpu_ns;
}

static inline uint64_t cost_active_ns(struct cost cost)
{
    return cost.ns - cost.idle_ns;
}

static inline bool cost_part_reaches(struct cost cost, uint64_t part_ns, unsigned percent)
{
    return part_ns && part_ns >= cost.ns / 100 * percent;
}

static inline bool cost_is_zero(struct cost cost)
{
    return !cost.ns && !cost.samples;
}

#endif
