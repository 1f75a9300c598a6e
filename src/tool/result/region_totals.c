#include "tool/result/region_totals.h"

#include "common/base/alloc.h"

#include <math.h>

static double mean_of(const struct region_timer *timer)
{
    return timer->ended_calls ? (double)timer->ended_ns / (double)timer->ended_calls : 0;
}

/* The scatter of two sets together is that of each, and that of their means. */
static void add_ended_calls(struct region_total *total, const struct region_timer *timer)
{
    struct region_timer *sum = &total->sum;
    double before = (double)sum->ended_calls, added = (double)timer->ended_calls;
    double gap = mean_of(timer) - mean_of(sum), deviation = (double)timer->deviation_ns;

    total->scatter += added * deviation * deviation + gap * gap * before * added / (before + added);
    sum->deviation_ns = (uint64_t)fmin(sqrt(total->scatter / (before + added)) + 0.5, 0x1p62);
    if (!sum->ended_calls || timer->least_ns < sum->least_ns)
        sum->least_ns = timer->least_ns;
    if (timer->greatest_ns > sum->greatest_ns)
        sum->greatest_ns = timer->greatest_ns;
    sum->ended_calls += timer->ended_calls;
    sum->ended_ns += timer->ended_ns;
}

static void add_timer(struct region_total *total, const struct region_timer *timer)
{
    struct timed_thread time = {timer->thread, timer->total_ns};

    if (!total->threads || time.ns < total->fastest.ns)
        total->fastest = time;
    if (!total->threads || time.ns > total->slowest.ns)
        total->slowest = time;
    total->threads++;
    total->sum.calls += timer->calls;
    total->sum.open_calls += timer->open_calls;
    total->sum.unended_calls += timer->unended_calls;
    total->sum.total_ns += timer->total_ns;
    total->sum.self_ns += timer->self_ns;
    if (timer->ended_calls)
        add_ended_calls(total, timer);
}

void region_timer_add(struct region_timer *sum, const struct region_timer *timer)
{
    struct region_total total = {.sum = {.thread = sum->thread, .path = sum->path}};

    add_timer(&total, sum);
    add_timer(&total, timer);
    *sum = total.sum;
}

static void add_samples(const struct profile *profile, const struct region_choice *choice,
                        struct region_total *totals)
{
    VEC_EACH(sample, &profile->samples) {
        if (!sample->region || (choice && !choice->holds(choice->context, sample)))
            continue;
        totals[sample->region - 1].self_cpu_ns += sample->weight_ns;
        totals[sample->region - 1].samples += !(sample->flags & SAMPLE_DERIVED);
    }
    for (size_t i = profile->region_paths.count; i-- > 0;) {
        uint32_t parent = profile->region_paths.items[i].parent;

        totals[i].total_cpu_ns += totals[i].self_cpu_ns;
        if (parent != NONE) {
            totals[parent].total_cpu_ns += totals[i].total_cpu_ns;
            totals[parent].samples += totals[i].samples;
        }
    }
}

struct region_total *region_totals(const struct profile *profile,
                                   const struct region_choice *choice)
{
    struct region_total *totals = alloc_array(profile->region_paths.count, sizeof *totals);

    VEC_EACH(timer, &profile->region_timers)
        if (!choice || choice->threads[timer->thread])
            add_timer(&totals[timer->path], timer);
    if (profile->region_paths.count)
        add_samples(profile, choice, totals);
    return totals;
}
