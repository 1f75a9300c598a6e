/* A wait is idle only if something else explains the time in which its thread lived. Otherwise it
 * may be the very reason for the run's length. */
#include "tool/views/idle.h"

#include "common/base/alloc.h"
#include "tool/result/lock_waits.h"

#include <math.h>

#define DORMANT_SHARE 0.02  /* of a thread's time, in which it works */
#define ATTENDANT_SHARE 0.1 /* likewise, for one that waits for events or other threads */
#define POOL_SHARE 0.5      /* likewise, for one of several that wait at one place */
#define BUSIER 4            /* times the work */
#define EXPLAINED_SHARE 0.5

enum { PARTS = 256 }; /* of the run */

enum activity {
    RUNNING,
    STALLED,   /* in a sleep, in input or output, or for a lock */
    POLLING,   /* for the next event */
    LISTENING, /* for word from another thread */
    ACTIVITIES,
    OUTLASTING, /* for the end of a thread or process, which explains nothing */
};

#define BIT(activity) (1U << (activity))

/* By part of the run: how many threads were so occupied, on average. */
struct occupation {
    double threads[PARTS][ACTIVITIES];
};

struct member {
    uint32_t thread;
    uint64_t working_ns;
    VEC(uint32_t) waits;
};

struct census {
    const struct profile *profile;
    const struct wall_parts *threads;
    struct program_frames frames;
    uint64_t part_ns;
    struct occupation all, earlier, busier; /* `earlier`: of the threads that work more at all */
    struct map waiters; /* from a process and a stack to the number of waits there */
    bool *is_idle;
};

static enum activity activity_of(const struct census *census, const struct wait_total *wait)
{
    if (wait->kind == WAIT_JOIN ||
        (wait->kind == WAIT_CHILD && census->profile->processes.count > 1))
        return OUTLASTING;
    if (wait_is_for_lock(&census->frames, wait) || wait_kind_is_io(wait->kind) ||
        wait->kind == WAIT_SLEEP || wait->kind == WAIT_CHILD)
        return STALLED;
    return wait->kind == WAIT_POLL ? POLLING : LISTENING;
}

static size_t part_at(const struct census *census, uint64_t time_ns)
{
    return time_ns / census->part_ns < PARTS ? time_ns / census->part_ns : PARTS - 1;
}

/* Waits have no moments, so they are spread over their thread's life. */
static void spread(const struct census *census, struct occupation *occupation, uint32_t thread,
                   const double *ns)
{
    size_t first = part_at(census, census->profile->threads.items[thread].start_ns);
    size_t last = part_at(census, census->profile->threads.items[thread].end_ns);

    for (size_t part = first; part <= last; part++)
        for (int activity = 0; activity < ACTIVITIES; activity++)
            occupation->threads[part][activity] +=
                ns[activity] / (double)(last - first + 1) / (double)census->part_ns;
}

/* A call that never returned explains nothing, unless it is for a lock. */
static void add_waits(const struct census *census, struct occupation *occupation,
                      const struct member *member)
{
    double ns[ACTIVITIES] = {0};

    VEC_EACH(index, &member->waits) {
        const struct wait_total *wait = &census->profile->waits.items[*index];
        enum activity activity = activity_of(census, wait);

        if (activity != OUTLASTING && !census->is_idle[*index] &&
            (wait->open_calls < wait->calls || wait_is_for_lock(&census->frames, wait)))
            ns[activity] += (double)wait->blocked_ns;
    }
    spread(census, occupation, member->thread, ns);
}

/* A sample's time is taken to lie just before it. */
static void add_running(struct census *census)
{
    VEC_EACH(sample, &census->profile->samples) {
        if (sample->thread == NONE)
            continue;
        const struct wall_parts *parts = &census->threads[sample->thread];
        double left = (double)sample->weight_ns / (double)census->part_ns *
                      (double)wall_runnable_ns(parts) / fmax(1, (double)wall_cpu_ns(parts));

        for (size_t part = part_at(census, sample->time_ns) + 1; part-- > 0 && left > 0;) {
            census->all.threads[part][RUNNING] += fmin(1, left);
            left -= 1;
        }
    }
    for (size_t part = 0; part < PARTS; part++)
        census->busier.threads[part][RUNNING] = census->all.threads[part][RUNNING];
}

static bool explains(const struct census *census, const struct occupation *occupation,
                     unsigned activities, uint32_t thread)
{
    const struct wall_parts *own = &census->threads[thread];
    size_t first = part_at(census, census->profile->threads.items[thread].start_ns);
    size_t last = part_at(census, census->profile->threads.items[thread].end_ns);
    double explained = 0, running = (double)wall_runnable_ns(own) / (double)census->part_ns;

    for (size_t part = first; part <= last; part++) {
        double threads = 0;

        for (int activity = 0; activity < ACTIVITIES; activity++)
            threads += activities & BIT(activity) ? occupation->threads[part][activity] : 0;
        explained += fmin(1, threads);
    }
    return last >= first &&
           explained - running >= EXPLAINED_SHARE * ((double)(last - first + 1) - running);
}

static bool works_less_than(const struct wall_parts *thread, double share)
{
    return (double)wall_working_ns(thread) <
           share * (double)(wall_working_ns(thread) + thread->ns[WALL_BLOCKED]);
}

static uint64_t place_of(const struct census *census, const struct wait_total *wait)
{
    return map_pair(census->profile->threads.items[wait->thread].process, wait->stack);
}

/* Threads that wait at a barrier are in the middle of their work. */
static bool is_in_pool(const struct census *census, const struct wait_total *wait)
{
    return wait->kind != WAIT_BARRIER && wait->kind != WAIT_OPENMP &&
           map_find(&census->waiters, place_of(census, wait)) > 1 &&
           works_less_than(&census->threads[wait->thread], POOL_SHARE);
}

static bool is_idle(const struct census *census, const struct wait_total *wait)
{
    enum activity activity = activity_of(census, wait);
    bool is_dormant = works_less_than(&census->threads[wait->thread],
                                      activity == STALLED ? DORMANT_SHARE : ATTENDANT_SHARE);
    unsigned outside = BIT(RUNNING) | BIT(STALLED) | BIT(POLLING);

    if (wait_is_for_lock(&census->frames, wait))
        return false;
    if (activity == OUTLASTING || (wait->kind == WAIT_OPENMP && wait->stack != NONE &&
                                   census->frames.innermost[wait->stack] == NONE))
        return true;
    if (activity == LISTENING && is_in_pool(census, wait) &&
        (explains(census, &census->all, outside, wait->thread) ||
         explains(census, &census->earlier, BIT(LISTENING), wait->thread)))
        return true;
    if (!is_dormant)
        return false;
    if (activity == LISTENING)
        return explains(census, &census->all, BIT(RUNNING) | BIT(STALLED), wait->thread) ||
               explains(census, &census->busier, outside | BIT(LISTENING), wait->thread);
    if (activity == POLLING || wait->open_calls == wait->calls)
        return explains(census, &census->busier, outside, wait->thread);
    return explains(census, &census->busier,
                    BIT(RUNNING) | (wait->kind == WAIT_SLEEP ? BIT(POLLING) : 0), wait->thread);
}

static int busiest_first(const void *left, const void *right)
{
    const struct member *a = left, *b = right;

    return a->working_ns != b->working_ns ? COMPARE(b->working_ns, a->working_ns)
                                          : COMPARE(a->thread, b->thread);
}

static struct member *list_members(struct census *census)
{
    const struct profile *profile = census->profile;
    struct member *members = alloc_array(profile->threads.count, sizeof *members);

    for (uint32_t i = 0; i < profile->threads.count; i++)
        members[i] = (struct member){i, wall_working_ns(&census->threads[i]), {0}};
    VEC_EACH(wait, &profile->waits) {
        uint64_t place = place_of(census, wait);

        VEC_PUSH(&members[wait->thread].waits, (uint32_t)(wait - profile->waits.items));
        map_set(&census->waiters, place, map_intern(&census->waiters, place, 0) + 1);
    }
    qsort(members, profile->threads.count, sizeof *members, busiest_first);
    return members;
}

bool *idle_waits_find(const struct profile *profile, const struct wall_parts *threads)
{
    bool *answers = alloc_array(profile->waits.count, sizeof *answers);
    size_t count = profile->threads.count;

    if (count < 2 || !profile->waits.count)
        return answers;
    struct census census = {.profile = profile,
                            .threads = threads,
                            .frames = program_frames_find(profile, false),
                            .part_ns = profile->run.wall_ns / PARTS + 1,
                            .is_idle = answers};
    struct member *members = list_members(&census), *busier = members;

    add_running(&census);
    for (size_t i = 0; i < count; i++)
        add_waits(&census, &census.all, &members[i]);
    for (const struct member *member = members; member < members + count; member++) {
        for (; busier < member && busier->working_ns / BUSIER >= member->working_ns; busier++)
            add_waits(&census, &census.busier, busier);
        VEC_EACH(index, &member->waits)
            answers[*index] = is_idle(&census, &profile->waits.items[*index]);
        add_waits(&census, &census.earlier, member);
    }
    for (size_t i = 0; i < count; i++)
        VEC_FREE(&members[i].waits);
    free(members);
    map_free(&census.waiters);
    program_frames_free(&census.frames);
    return answers;
}
