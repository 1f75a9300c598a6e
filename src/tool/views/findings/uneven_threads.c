/* Threads that start together in one function, and get unequal work. */
#include "common/base/alloc.h"
#include "tool/views/columns.h"
#include "tool/views/findings/inquiry.h"

#include <math.h>
#include <string.h>

#define GOOD_BALANCE 0.75 /* the mean over the greatest */
#define BUSY_SHARE 0.7    /* of the busiest thread's life */
#define START_SHARE 0.25  /* of that life, within which all start */

struct team {
    uint32_t entry, size, busiest;
    uint64_t first_start_ns, last_start_ns;
    double working_ns, runnable_ns; /* sums */
};

/* By thread: the outermost own function of its stacks, or NONE. Main and OpenMP's have none. */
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
            if (inquiry->program.is_own[profile->frames.items[frame].function])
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
    if (wall_working_ns(&parts[thread]) > wall_working_ns(&parts[team->busiest]))
        team->busiest = thread;
    team->working_ns += (double)wall_working_ns(&parts[thread]);
    team->runnable_ns += (double)wall_runnable_ns(&parts[thread]);
}

/* Threads that share work as they go get unequal CPU time on a busy machine, but are runnable
 * equally long; those with equal work do the opposite. So both times must be uneven. */
static void judge(const struct inquiry *inquiry, const struct team *team)
{
    const struct wall_parts *busiest = &inquiry->split.threads[team->busiest];
    double most_ns = (double)wall_working_ns(busiest), life_ns = (double)wall_life_ns(busiest);
    double runnable_ns = (double)wall_runnable_ns(busiest);
    double even_ns = team->working_ns / fmin(team->size, fmax(1, inquiry->profile->run.cpus));
    struct claim claim = {"thread_imbalance", "Even shares", most_ns - even_ns,
                          definition_of(inquiry->profile, team->entry)};

    if (team->working_ns / team->size > GOOD_BALANCE * most_ns ||
        team->runnable_ns / team->size > GOOD_BALANCE * runnable_ns ||
        runnable_ns < BUSY_SHARE * life_ns ||
        (double)(team->last_start_ns - team->first_start_ns) > START_SHARE * life_ns ||
        !inquiry_is_notable(inquiry, claim.saving_ns))
        return;
    inquiry_report(inquiry, claim,
                   "The %s threads of %s are imbalanced: thread %d computes for %s, the mean one "
                   "for %s",
                   number_count(team->size).text, inquiry_name(inquiry, team->entry),
                   inquiry->profile->threads.items[team->busiest].tid, time_text(most_ns).text,
                   time_text(team->working_ns / team->size).text);
}

void find_uneven_threads(const struct inquiry *inquiry)
{
    const struct profile *profile = inquiry->profile;
    uint32_t *entries = find_entries(inquiry);
    VEC(struct team) teams = {0};
    struct map keys = {0};
    size_t before = inquiry->findings->list.count;

    for (uint32_t i = 0; i < profile->threads.count; i++) {
        if (entries[i] == NONE)
            continue;
        uint64_t key = map_pair(profile->threads.items[i].process, entries[i]);
        uint32_t at = map_intern(&keys, key, (uint32_t)teams.count);

        if (at >= teams.count)
            VEC_PUSH(&teams, (struct team){.entry = entries[i], .busiest = i});
        join_team(inquiry, &teams.items[at], i);
    }
    for (size_t i = 0; i < teams.count && inquiry->findings->list.count == before; i++)
        judge(inquiry, &teams.items[i]);
    map_free(&keys);
    VEC_FREE(&teams);
    free(entries);
}
