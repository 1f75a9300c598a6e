/* More busy threads than CPUs. The threads are counted, and their CPU time decides, so other
 * people's load makes no finding. */
#include "common/base/alloc.h"
#include "tool/views/findings/inquiry.h"

#include <math.h>

#define LEAST_CROWD 1.5 /* threads for each CPU */
#define LEAST_EQUAL_CROWD 1.35
#define JOINING_SHARE 0.1 /* of a life */
#define QUEUED_SHARE 0.25 /* of their CPU time */

/* The times in which too many busy threads were alive. */
struct crowd {
    uint32_t most_threads;
    double cpu_ns, queued_ns;
    double excess_ns; /* by which they outlast equal threads that each have a CPU */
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

/* It would run for most of its life, and that is no mere moment of the run. A thread that waits for
 * others to end does not run beside them. */
static bool is_busy(const struct inquiry *inquiry, uint32_t index, uint64_t joining_ns)
{
    const struct wall_parts *parts = &inquiry->split.threads[index];
    const struct thread *thread = &inquiry->profile->threads.items[index];

    return inquiry->threads[index] && thread->end_ns > thread->start_ns &&
           (double)joining_ns < JOINING_SHARE * (double)wall_life_ns(parts) &&
           wall_cpu_ns(parts) > parts->ns[WALL_BLOCKED] &&
           wall_cpu_ns(parts) * inquiry->profile->threads.count * 4 >= inquiry->cpu_ns;
}

static struct crowd find_crowd(const struct inquiry *inquiry, const bool *busy)
{
    const struct profile *profile = inquiry->profile;
    VEC(struct change) changes = {0};
    struct crowd crowd = {0};
    double threads = 0, running = 0, squares = 0, queued = 0, cpus = profile->run.cpus;

    for (uint32_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];
        uint32_t group = profile->processes.items[thread->process].rank;

        if (busy[i]) {
            VEC_PUSH(&changes, (struct change){group, i, thread->start_ns, true});
            VEC_PUSH(&changes, (struct change){group, i, thread->end_ns, false});
        }
    }
    VEC_SORT(&changes, in_order);
    VEC_EACH(change, &changes) {
        const struct thread *thread = &profile->threads.items[change->thread];
        const struct wall_parts *parts = &inquiry->split.threads[change->thread];
        double sign = change->is_start ? 1 : -1,
               life_ns = (double)(thread->end_ns - thread->start_ns);
        double share = (double)wall_cpu_ns(parts) / life_ns;

        /* Threads that are ready at once get like shares, so very unlike ones count as fewer. */
        if (threads >= LEAST_CROWD * cpus &&
            running * running >= LEAST_EQUAL_CROWD * cpus * squares) {
            double ns = (double)(change->time_ns - change[-1].time_ns);

            crowd.cpu_ns += ns * running;
            crowd.queued_ns += ns * queued;
            crowd.excess_ns += ns * fmin(running / cpus - running / threads, queued / threads);
            crowd.most_threads = (uint32_t)fmax(crowd.most_threads, threads);
        }
        threads += sign;
        running += sign * share;
        squares += sign * share * share;
        queued += sign * (double)parts->ns[WALL_QUEUED] / life_ns;
    }
    VEC_FREE(&changes);
    return crowd;
}

/* Time is saved only while some thread waits for a CPU, and the busy threads must still do their
 * work. A thread's life begins when it first runs, so more may be ready than are seen alive. */
static double most_saved_ns(const struct inquiry *inquiry, const bool *busy)
{
    double others_ns = 0, work_ns = 0, threads = 0;

    for (size_t i = 0; i < inquiry->profile->threads.count; i++) {
        const struct wall_parts *parts = &inquiry->split.threads[i];

        others_ns += inquiry->threads[i] && !busy[i] ? (double)parts->ns[WALL_QUEUED] : 0;
        work_ns += busy[i] ? (double)wall_working_ns(parts) : 0;
        threads += busy[i];
    }
    return fmin(inquiry_presence(inquiry, busy).ns + others_ns,
                (double)inquiry->profile->run.wall_ns) -
           work_ns / threads;
}

void find_crowding(const struct inquiry *inquiry)
{
    const struct profile *profile = inquiry->profile;
    bool *busy = alloc_array(profile->threads.count, sizeof *busy);
    uint64_t *joining_ns = alloc_array(profile->threads.count, sizeof *joining_ns);

    VEC_EACH(wait, &profile->waits)
        if (wait->kind == WAIT_JOIN || wait->kind == WAIT_CHILD)
            joining_ns[wait->thread] += wait->blocked_ns;
    for (uint32_t i = 0; i < profile->threads.count; i++)
        busy[i] = is_busy(inquiry, i, joining_ns[i]);
    free(joining_ns);
    struct crowd crowd = profile->run.cpus ? find_crowd(inquiry, busy) : (struct crowd){0};

    if (crowd.queued_ns >= QUEUED_SHARE * crowd.cpu_ns &&
        inquiry_is_notable(inquiry, crowd.excess_ns))
        inquiry_report(inquiry,
                       (struct claim){"oversubscription", "A CPU for each",
                                      most_saved_ns(inquiry, busy), NO_PLACE, 0},
                       "There are more threads than CPUs: %s busy threads share %u, and wait %s in "
                       "all for their turns",
                       number_count(crowd.most_threads).text, profile->run.cpus,
                       time_text(crowd.queued_ns).text);
    free(busy);
}
