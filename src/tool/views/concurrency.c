#include "tool/views/concurrency.h"

#include "common/base/alloc.h"

#include <math.h>

enum {
    SHORTEST_WINDOW_NS = 20000000, /* holds several samples of each running thread */
    MOST_WINDOWS = 1 << 16,
};

struct use {
    double ns, busy_ns; /* the second weighs each moment by the CPUs in use */
    uint32_t threads;
};

static size_t window_of(const struct sample *sample, uint64_t window_ns)
{
    uint64_t window = sample->time_ns / window_ns;

    return window < MOST_WINDOWS ? window : MOST_WINDOWS - 1;
}

double *concurrency_by_holder(const struct profile *profile)
{
    uint64_t window_ns = SHORTEST_WINDOW_NS + profile->run.wall_ns / MOST_WINDOWS;
    double *busy = alloc_array(MOST_WINDOWS, sizeof *busy);
    double *means = alloc_array(profile->functions.count, sizeof *means);
    struct use *uses = alloc_array(profile->functions.count, sizeof *uses);
    struct map pairs = {0};

    VEC_EACH(sample, &profile->samples)
        if (!(sample->flags & SAMPLE_DERIVED))
            busy[window_of(sample, window_ns)] += (double)sample->weight_ns / (double)window_ns;
    VEC_EACH(sample, &profile->samples) {
        uint32_t holder = profile_holder(profile, profile->stacks.items[sample->stack].location);
        uint32_t known = (uint32_t)pairs.count;

        uses[holder].ns += (double)sample->weight_ns;
        uses[holder].busy_ns += (double)sample->weight_ns * busy[window_of(sample, window_ns)];
        uses[holder].threads +=
            map_intern(&pairs, map_pair(holder, sample->thread), known) == known;
    }
    for (size_t i = 0; i < profile->functions.count; i++) {
        double mean = uses[i].ns > 0 ? uses[i].busy_ns / uses[i].ns : 1;

        means[i] = fmax(1, fmin(round(10 * mean) / 10, fmin(uses[i].threads, profile->run.cpus)));
    }
    map_free(&pairs);
    free(uses);
    free(busy);
    return means;
}
