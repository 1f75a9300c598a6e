#include "tool/views/limits.h"

#include "common/base/alloc.h"

#include <math.h>

/* A rate may pass a roof by this factor and still be under it, since both are measurements. */
#define SLACK 1.1
/* From this share of its peak on, work has little to gain from faster memory. */
#define NEAR_PEAK 0.7
/* Some CPUs add beside their multiply-add units, for half as much again. */
#define MOST_OF_PEAK (1.5 * SLACK)

/* x87 and half precision have no roofs of their own. */
static const struct {
    enum count_kind count;
    enum roof_kind precision;
    uint32_t vector_bits;
} sorts[] = {
    {COUNT_FLOPS_DOUBLE_SCALAR, ROOF_DOUBLE, 0}, {COUNT_FLOPS_DOUBLE_128, ROOF_DOUBLE, 128},
    {COUNT_FLOPS_DOUBLE_256, ROOF_DOUBLE, 256},  {COUNT_FLOPS_DOUBLE_512, ROOF_DOUBLE, 512},
    {COUNT_FLOPS_SINGLE_SCALAR, ROOF_SINGLE, 0}, {COUNT_FLOPS_SINGLE_128, ROOF_SINGLE, 128},
    {COUNT_FLOPS_SINGLE_256, ROOF_SINGLE, 256},  {COUNT_FLOPS_SINGLE_512, ROOF_SINGLE, 512},
    {COUNT_FLOPS_X87, ROOF_DOUBLE, 0},           {COUNT_FLOPS_HALF, ROOF_SINGLE, 512},
};

/* Each thread adds a lone thread's roof, up to that of all CPUs. */
double limits_roof(const struct profile *profile, enum roof_kind kind, uint32_t vector_bits,
                   double threads)
{
    double alone = 0, best = 0;

    VEC_EACH(roof, &profile->roofs) {
        if (roof->kind != kind || (vector_bits != ANY_WIDTH && roof->vector_bits != vector_bits))
            continue;
        best = fmax(best, (double)roof->per_second / 1e9);
        if (roof->threads == 1)
            alone = fmax(alone, (double)roof->per_second / 1e9);
    }
    return fmin(alone * threads, best);
}

/* A mix of FLOPs needs the sum of the times that its parts need. */
static struct limit compute_limit(const struct profile *profile, const struct loop_work *work,
                                  double threads)
{
    double width_ns = 0, widest_ns = 0, flops = (double)loop_work_flops(work);
    size_t most = 0;

    for (size_t i = 0; i < COUNT_OF(sorts); i++) {
        double part = (double)work->of[sorts[i].count];
        double widest = limits_roof(profile, sorts[i].precision, ANY_WIDTH, threads);
        double own = limits_roof(profile, sorts[i].precision, sorts[i].vector_bits, threads);

        if (part == 0)
            continue;
        widest_ns += part / widest;
        width_ns += part / (own > 0 ? own : widest);
        most = work->of[sorts[i].count] > work->of[sorts[most].count] ? i : most;
    }
    return (struct limit){
        .kind = sorts[most].precision,
        .precision = sorts[most].precision,
        .vector_bits = sorts[most].vector_bits,
        .rate = flops / width_ns,
        .width_peak = flops / width_ns,
        .widest_peak = flops / widest_ns,
    };
}

struct limit limits_find(const struct profile *profile, const struct loop_work *work, double rate,
                         double threads)
{
    struct limit limit = compute_limit(profile, work, threads);
    double bytes_a_flop = (double)loop_work_bytes(work) / (double)loop_work_flops(work);
    bool some_level_suffices = bytes_a_flop == 0;

    for (enum roof_kind level = ROOF_MEMORY; level >= ROOF_L1 && !some_level_suffices; level--) {
        double allowed = limits_roof(profile, level, ANY_WIDTH, threads) / bytes_a_flop;

        some_level_suffices = allowed * SLACK >= rate;
        if (some_level_suffices && allowed < limit.rate && rate < NEAR_PEAK * limit.width_peak) {
            limit.kind = level;
            limit.rate = allowed;
        }
    }
    limit.is_exceeded = !some_level_suffices || rate > limit.width_peak * MOST_OF_PEAK;
    return limit;
}
