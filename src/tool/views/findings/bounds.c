/* Upper bounds on savings. A run is as long as its longest chain of dependent steps, which may pass
 * through any thread: so no one thread's loss bounds the saving. */
#include "common/base/alloc.h"
#include "tool/views/findings/inquiry.h"

#include <math.h>

#define STANDARD_ERRORS 2

double inquiry_stretch(const struct inquiry *inquiry, uint32_t thread)
{
    const struct wall_parts *parts = &inquiry->split.threads[thread];

    return wall_cpu_ns(parts) ? (double)wall_runnable_ns(parts) / (double)wall_cpu_ns(parts) : 1;
}

double inquiry_upper_ns(double ns, double samples, double all_ns)
{
    double rest = fmax(0, 1 - ns / fmax(1, all_ns));

    return fmin(fmax(ns, all_ns), ns * (1 + STANDARD_ERRORS * sqrt(rest / fmax(1, samples))));
}

struct change {
    uint64_t time_ns;
    int threads;
};

static int in_order(const void *left, const void *right)
{
    const struct change *a = left, *b = right;

    return a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns)
                                    : COMPARE(a->threads, b->threads);
}

struct presence inquiry_presence(const struct inquiry *inquiry, const bool *chosen)
{
    VEC(struct change) changes = {0};
    struct presence presence = {0};
    int alive = 0;

    VEC_EACH(thread, &inquiry->profile->threads) {
        if (chosen[thread - inquiry->profile->threads.items] && thread->end_ns > thread->start_ns) {
            VEC_PUSH(&changes, (struct change){thread->start_ns, 1});
            VEC_PUSH(&changes, (struct change){thread->end_ns, -1});
        }
    }
    VEC_SORT(&changes, in_order);
    VEC_EACH(change, &changes) {
        presence.ns += alive ? (double)(change->time_ns - change[-1].time_ns) : 0;
        alive += change->threads;
        presence.most_threads = fmax(presence.most_threads, alive);
    }
    VEC_FREE(&changes);
    return presence;
}

/* No more is saved than is taken away; the threads that gain must still do the rest of their work,
 * however they then share it; and so must the CPUs. */
double inquiry_most_saved(const struct inquiry *inquiry, const struct relief *by_thread)
{
    const struct profile *profile = inquiry->profile;
    bool *gains = alloc_array(profile->threads.count, sizeof *gains);
    double gone_ns = 0, own_rest_ns = 0, all_work_ns = 0;

    for (size_t i = 0; i < profile->threads.count; i++) {
        double work_ns =
            fmax(0, (double)wall_working_ns(&inquiry->split.threads[i]) - by_thread[i].gone_cpu_ns);

        gains[i] = by_thread[i].gone_ns > 0;
        gone_ns += by_thread[i].gone_ns;
        own_rest_ns += gains[i] ? work_ns + by_thread[i].kept_ns : 0;
        all_work_ns += inquiry->threads[i] ? work_ns : 0;
    }
    struct presence presence = inquiry_presence(inquiry, gains);
    double most_ns = fmin(gone_ns, presence.ns - own_rest_ns / fmax(1, presence.most_threads));

    free(gains);
    /* A job's CPUs are on several hosts. */
    if (profile->ranks.count || !profile->run.cpus)
        return most_ns;
    return fmin(most_ns, (double)profile->run.wall_ns - all_work_ns / profile->run.cpus);
}
