/* More busy threads than CPUs. The threads are counted, and the saving is from CPU time, so other
 * people's load adds to neither. */
#include "common/base/alloc.h"
#include "tool/views/findings/inquiry.h"

#include <math.h>

#define LEAST_CROWD 1.5   /* threads for each CPU */
#define QUEUED_SHARE 0.25 /* of their CPU time */

/* Busy threads that were alive at one moment. */
struct crowd {
    uint32_t threads;
    double cpu_ns, queued_ns;
};

struct change {
    uint32_t group; /* threads that share CPUs: a rank's, or all */
    uint32_t thread;
    uint64_t time_ns;
    bool is_start;
};

static int in_order(const void *left, const void *right)
{
    const struct change *a = left, *b = right;

    if (a->group != b->group)
        return COMPARE(a->group, b->group);
    return a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns)
                                    : COMPARE(a->is_start, b->is_start);
}

/* It would run for most of its life, and that is no mere moment of the run. */
static bool is_busy(const struct inquiry *inquiry, uint32_t index)
{
    const struct wall_parts *parts = &inquiry->split.threads[index];
    const struct thread *thread = &inquiry->profile->threads.items[index];

    return inquiry->threads[index] && thread->end_ns > thread->start_ns &&
           wall_cpu_ns(parts) > parts->ns[WALL_BLOCKED] &&
           wall_cpu_ns(parts) * inquiry->profile->threads.count * 4 >= inquiry->cpu_ns;
}

static struct crowd greatest_crowd(const struct inquiry *inquiry)
{
    const struct profile *profile = inquiry->profile;
    VEC(struct change) changes = {0};
    struct crowd now = {0}, greatest = {0};

    for (uint32_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];
        uint32_t group = profile->processes.items[thread->process].rank;

        if (is_busy(inquiry, i)) {
            VEC_PUSH(&changes, (struct change){group, i, thread->start_ns, true});
            VEC_PUSH(&changes, (struct change){group, i, thread->end_ns, false});
        }
    }
    VEC_SORT(&changes, in_order);
    VEC_EACH(change, &changes) {
        const struct wall_parts *parts = &inquiry->split.threads[change->thread];
        int sign = change->is_start ? 1 : -1;

        now.threads += (uint32_t)sign;
        now.cpu_ns += sign * (double)wall_cpu_ns(parts);
        now.queued_ns += sign * (double)parts->ns[WALL_QUEUED];
        if (now.threads > greatest.threads)
            greatest = now;
    }
    VEC_FREE(&changes);
    return greatest;
}

void find_crowding(const struct inquiry *inquiry)
{
    struct crowd crowd = greatest_crowd(inquiry);
    uint32_t cpus = inquiry->profile->run.cpus;

    if (!cpus || crowd.threads < LEAST_CROWD * cpus ||
        crowd.queued_ns < QUEUED_SHARE * crowd.cpu_ns)
        return;
    double saving_ns =
        fmin(crowd.cpu_ns / cpus - crowd.cpu_ns / crowd.threads, crowd.queued_ns / crowd.threads);

    if (inquiry_is_notable(inquiry, saving_ns))
        inquiry_report(inquiry,
                       (struct claim){"oversubscription", "A CPU for each", saving_ns, NO_PLACE},
                       "There are more threads than CPUs: %s busy threads share %u, and the mean "
                       "one waits %s for its turn",
                       number_count(crowd.threads).text, cpus,
                       time_text(crowd.queued_ns / crowd.threads).text);
}
