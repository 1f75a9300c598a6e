/* An OpenMP parallel region whose threads wait for the slowest. */
#include "common/base/alloc.h"
#include "tool/views/findings/inquiry.h"

#include <math.h>

/* A parallel region in one process. */
struct region {
    uint32_t location;
    double wall_ns, imbalance_ns, barrier_ns;
    double queued_ns; /* the most that one of its threads waited for a CPU, anywhere */
};

/* A thread that waits for a CPU is late too, with no fault in the shares. */
static double own_imbalance_ns(const struct region *region)
{
    return region->imbalance_ns - region->queued_ns;
}

void find_uneven_regions(const struct inquiry *inquiry)
{
    const struct profile *profile = inquiry->profile;
    VEC(struct region) regions = {0};
    struct map keys = {0};
    struct region worst = {0};

    VEC_EACH(part, &profile->parallels) {
        if (!inquiry->threads[part->thread])
            continue;
        uint64_t key = map_pair(profile->threads.items[part->thread].process, part->location);
        uint32_t at = map_intern(&keys, key, (uint32_t)regions.count);

        if (at >= regions.count)
            VEC_PUSH(&regions, (struct region){.location = part->location});
        struct region *region = &regions.items[at];

        region->wall_ns += (double)part->wall_ns;
        region->imbalance_ns += (double)part->imbalance_ns;
        region->barrier_ns += (double)(part->explicit_ns + part->implicit_ns);
        region->queued_ns =
            fmax(region->queued_ns, (double)inquiry->split.threads[part->thread].ns[WALL_QUEUED]);
    }
    VEC_EACH(region, &regions)
        if (own_imbalance_ns(region) > own_imbalance_ns(&worst))
            worst = *region;
    if (inquiry_is_notable(inquiry, own_imbalance_ns(&worst))) {
        struct frame place = program_frame_at(&inquiry->program, worst.location);

        inquiry_report(
            inquiry, (struct claim){"openmp_imbalance", "Even shares", worst.imbalance_ns, place},
            "The parallel region in %s is imbalanced: in its %s, threads wait %s at barriers",
            inquiry_place(inquiry, place), time_text(worst.wall_ns).text,
            time_text(worst.barrier_ns).text);
    }
    map_free(&keys);
    VEC_FREE(&regions);
}
