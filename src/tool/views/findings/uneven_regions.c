/* An OpenMP parallel region whose threads wait for the slowest. */
#include "common/base/alloc.h"
#include "tool/result/spinning.h"
#include "tool/views/findings/parallel_regions.h"

#include <math.h>

#define GOOD_BALANCE 0.75 /* the mean CPU time over the greatest */

/* A parallel region in one process. */
struct region {
    uint32_t location;
    double threads, wall_ns, imbalance_ns, barrier_ns, lock_ns, cpu_ns;
    double queued_ns; /* the most that one of its threads waited for a CPU, anywhere */
    double most_cpu_ns, busiest_barrier_ns;
};

/* A thread that waits for a CPU or a lock is late too, with no fault in the shares. Whatever the
 * load, though, a thread that computes more than the others and waits less has too much to do. */
static double own_imbalance_ns(const struct region *region)
{
    double timed_ns = region->imbalance_ns - region->queued_ns - region->lock_ns / region->threads;
    double extra_ns = region->most_cpu_ns - region->cpu_ns / region->threads;
    double lead_ns = region->barrier_ns / region->threads - region->busiest_barrier_ns;

    if (extra_ns < (1 - GOOD_BALANCE) * region->most_cpu_ns)
        return timed_ns;
    return fmax(timed_ns, fmin(extra_ns, fmin(lead_ns, region->imbalance_ns)));
}

/* Beside the profile's `parallels`, for the caller to free. */
static double *find_cpu_times(const struct profile *profile)
{
    double *cpu_ns = alloc_array(profile->parallels.count, sizeof *cpu_ns);
    uint32_t *regions = parallel_regions_by_stack(profile);
    struct map parts = {0};

    VEC_EACH(part, &profile->parallels)
        map_set(&parts, map_pair(part->thread, part->location),
                (uint32_t)(part - profile->parallels.items));
    VEC_EACH(sample, &profile->samples) {
        if (regions[sample->stack] == NONE || sample_is_spinning(sample))
            continue;
        uint32_t part = map_find(&parts, map_pair(sample->thread, regions[sample->stack]));
        if (part != NONE)
            cpu_ns[part] += (double)sample->weight_ns;
    }
    map_free(&parts);
    free(regions);
    return cpu_ns;
}

static void add_part(const struct inquiry *inquiry, struct region *region,
                     const struct parallel_total *part, double cpu_ns)
{
    double barrier_ns = (double)(part->explicit_ns + part->implicit_ns);

    region->threads++;
    region->wall_ns += (double)part->wall_ns;
    region->imbalance_ns += (double)part->imbalance_ns;
    region->barrier_ns += barrier_ns;
    region->lock_ns += (double)part->lock_ns;
    region->cpu_ns += cpu_ns;
    region->queued_ns =
        fmax(region->queued_ns, (double)inquiry->split.threads[part->thread].ns[WALL_QUEUED]);
    if (cpu_ns > region->most_cpu_ns) {
        region->most_cpu_ns = cpu_ns;
        region->busiest_barrier_ns = barrier_ns;
    }
}

static void judge(const struct inquiry *inquiry, const struct region *region)
{
    struct frame place = program_frame_at(&inquiry->program, region->location);
    /* Waits at barriers go, but so may those for the CPU on which another thread was spinning. */
    double saving_ns =
        fmin(fmax(region->imbalance_ns, region->barrier_ns / region->threads) + region->queued_ns,
             fmax(region->imbalance_ns, region->wall_ns - region->cpu_ns / region->threads));

    if (inquiry_is_notable(inquiry, own_imbalance_ns(region)))
        inquiry_report(
            inquiry, (struct claim){"openmp_imbalance", "Even shares", saving_ns, place, 0},
            "The parallel region in %s is imbalanced: in its %s, threads wait %s at barriers",
            inquiry_place(inquiry, place), time_text(region->wall_ns).text,
            time_text(region->barrier_ns).text);
}

void find_uneven_regions(const struct inquiry *inquiry)
{
    const struct profile *profile = inquiry->profile;
    VEC(struct region) regions = {0};
    struct map keys = {0};
    const struct region *worst = NULL;

    if (!profile->parallels.count)
        return;
    double *cpu_ns = find_cpu_times(profile);

    VEC_EACH(part, &profile->parallels) {
        if (!inquiry->threads[part->thread])
            continue;
        uint64_t key = map_pair(profile->threads.items[part->thread].process, part->location);
        uint32_t at = map_intern(&keys, key, (uint32_t)regions.count);

        if (at >= regions.count)
            VEC_PUSH(&regions, (struct region){.location = part->location});
        add_part(inquiry, &regions.items[at], part, cpu_ns[part - profile->parallels.items]);
    }
    VEC_EACH(region, &regions)
        if (!worst || own_imbalance_ns(region) > own_imbalance_ns(worst))
            worst = region;
    if (worst)
        judge(inquiry, worst);
    map_free(&keys);
    VEC_FREE(&regions);
    free(cpu_ns);
}
