#include "tool/views/wall_split.h"

#include "common/base/alloc.h"

/* A thread is dormant if it is on a CPU for less than this share of its time. */
enum { DORMANT_PERCENT = 2 };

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

static bool awaits_an_end(const struct profile *profile, const struct wait_total *wait)
{
    return wait->kind == WAIT_JOIN || (wait->kind == WAIT_CHILD && profile->processes.count > 1);
}

/* Whether it is a way to wait for word from another thread. */
static bool awaits_word(const struct wait_total *wait)
{
    return wait->kind == WAIT_CONDITION || wait->kind == WAIT_BARRIER ||
           wait->kind == WAIT_SEMAPHORE || wait->kind == WAIT_FUTEX || wait->kind == WAIT_SIGNAL ||
           wait->kind == WAIT_POLL || wait->kind == WAIT_OPENMP || wait->kind == WAIT_UNWRAPPED;
}

static bool is_dormant(const struct wall_parts *thread)
{
    return wall_working_ns(thread) * 100 <
           (wall_working_ns(thread) + thread->ns[WALL_BLOCKED]) * DORMANT_PERCENT;
}

/* A dormant thread is idle only if other threads explain half of the run: else its waits may be
 * the very reason for the run's length. */
static void find_idle_waits(struct wall_split *split)
{
    const struct profile *profile = split->selection->profile;
    uint64_t runnable_ns = 0, stalled_ns = 0, half_ns = profile->run.wall_ns / 2;

    for (size_t i = 0; i < profile->threads.count; i++)
        runnable_ns += wall_runnable_ns(&split->threads[i]);
    VEC_EACH(wait, &profile->waits)
        if (!awaits_word(wait) && !awaits_an_end(profile, wait))
            stalled_ns += wait->blocked_ns;
    for (size_t i = 0; i < profile->waits.count && profile->threads.count > 1; i++) {
        const struct wait_total *wait = &profile->waits.items[i];
        bool is_explained = runnable_ns + (awaits_word(wait) ? stalled_ns : 0) >= half_ns;

        split->is_idle[i] =
            awaits_an_end(profile, wait) ||
            (!wait_is_for_lock(wait) && is_explained && is_dormant(&split->threads[wait->thread]));
        if (split->is_idle[i] && split->is_known && split->selection->threads[wait->thread])
            split->idle_ns += wait->blocked_ns;
    }
}

struct wall_split wall_split_of(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    struct wall_split split = {
        .selection = selection,
        .is_known = profile->thread_times.count && !filter_cuts_threads(&selection->filter),
        .threads = alloc_array(profile->threads.count, sizeof *split.threads),
        .is_idle = alloc_array(profile->waits.count, sizeof *split.is_idle),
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
    find_idle_waits(&split);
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
