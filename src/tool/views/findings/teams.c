#include "tool/views/findings/teams.h"

#include "common/base/alloc.h"

#include <string.h>

/* By thread: the outermost function of the user's on its stacks, or NONE. OpenMP's have none. */
static uint32_t *find_entries(const struct inquiry *inquiry)
{
    const struct profile *profile = inquiry->profile;
    uint32_t *entries = alloc_array(profile->threads.count, sizeof *entries);
    uint32_t *outermost = alloc_array(profile->stacks.count, sizeof *outermost);

    for (size_t i = 0; i < profile->stacks.count; i++) {
        struct stack stack = profile->stacks.items[i];
        struct frame_range frames = selection_frames(inquiry->selection, i);

        outermost[i] = stack.parent == NONE ? NONE : outermost[stack.parent];
        for (uint32_t frame = frames.end; frame-- > frames.first && outermost[i] == NONE;)
            if (inquiry->is_users[profile->frames.items[frame].function])
                outermost[i] = profile->frames.items[frame].function;
    }
    memset(entries, 0xff, profile->threads.count * sizeof *entries);
    VEC_EACH(sample, &profile->samples)
        if (inquiry_holds(inquiry, sample) && entries[sample->thread] == NONE)
            entries[sample->thread] = outermost[sample->stack];
    VEC_EACH(parallel, &profile->parallels)
        entries[parallel->thread] = NONE;
    free(outermost);
    return entries;
}

static void join_team(const struct inquiry *inquiry, struct team *team, uint32_t thread)
{
    const struct wall_parts *parts = inquiry->split.threads;
    uint64_t start_ns = inquiry->profile->threads.items[thread].start_ns;

    if (!team->size++ || start_ns < team->first_start_ns)
        team->first_start_ns = start_ns;
    if (start_ns > team->last_start_ns)
        team->last_start_ns = start_ns;
    if (inquiry->profile->threads.items[thread].end_ns > team->last_end_ns)
        team->last_end_ns = inquiry->profile->threads.items[thread].end_ns;
    if (wall_working_ns(&parts[thread]) > wall_working_ns(&parts[team->busiest]))
        team->busiest = thread;
    team->working_ns += (double)wall_working_ns(&parts[thread]);
    team->runnable_ns += (double)wall_runnable_ns(&parts[thread]);
}

struct teams teams_find(const struct inquiry *inquiry)
{
    const struct profile *profile = inquiry->profile;
    struct teams teams = {.of_thread = find_entries(inquiry)};
    struct map keys = {0};

    for (uint32_t i = 0; i < profile->threads.count; i++) {
        uint32_t entry = teams.of_thread[i];

        if (entry == NONE)
            continue;
        uint64_t key = map_pair(profile->threads.items[i].process, entry);
        uint32_t at = teams.of_thread[i] = map_intern(&keys, key, (uint32_t)teams.list.count);

        if (at >= teams.list.count)
            VEC_PUSH(&teams.list, (struct team){.entry = entry, .busiest = i});
        join_team(inquiry, &teams.list.items[at], i);
    }
    map_free(&keys);
    return teams;
}

void teams_free(struct teams *teams)
{
    VEC_FREE(&teams->list);
    free(teams->of_thread);
}
