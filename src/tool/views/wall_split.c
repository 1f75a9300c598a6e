#include "tool/views/wall_split.h"

#include "common/base/alloc.h"
#include "tool/views/idle.h"

struct column wall_part_column(enum wall_part part)
{
    static const struct column columns[WALL_PARTS] = {
        {"user_wall_s", "User s", COLUMN_SECONDS, SOURCE_SAMPLED, false},
        {"kernel_wall_s", "Kernel s", COLUMN_SECONDS, SOURCE_SAMPLED, false},
        {"spinning_s", "Spin s", COLUMN_SECONDS, SOURCE_SAMPLED, false},
        {"blocked_s", "Blocked s", COLUMN_SECONDS, SOURCE_KERNEL, false},
        {"queued_s", "Queued s", COLUMN_SECONDS, SOURCE_KERNEL, false},
    };

    return columns[part];
}

struct wall_split wall_split_of(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    struct wall_split split = {
        .selection = selection,
        .is_known = profile->thread_times.count && !filter_cuts_threads(&selection->filter),
        .threads = alloc_array(profile->threads.count, sizeof *split.threads),
    };

    VEC_EACH(time, &profile->thread_times) {
        struct wall_parts parts = {
            {time->user_ns, time->kernel_ns, time->spinning_ns, time->blocked_ns, time->queued_ns}};

        for (int part = 0; part < WALL_PARTS; part++) {
            split.threads[time->thread].ns[part] += parts.ns[part];
            if (split.is_known && selection->threads[time->thread])
                split.sum.ns[part] += parts.ns[part];
        }
    }
    split.is_idle = idle_waits_find(profile, split.threads);
    for (size_t i = 0; i < profile->waits.count && split.is_known; i++)
        if (split.is_idle[i] && selection->threads[profile->waits.items[i].thread])
            split.idle_ns += profile->waits.items[i].blocked_ns;
    if (split.idle_ns > split.sum.ns[WALL_BLOCKED])
        split.idle_ns = split.sum.ns[WALL_BLOCKED];
    return split;
}

void wall_split_free(struct wall_split *split)
{
    free(split->threads);
    free(split->is_idle);
    *split = (struct wall_split){0};
}
