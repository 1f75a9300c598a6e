#include "runtime/sampler/wakings.h"

#include "runtime/core/clock.h"
#include "runtime/sampler/sample.h"

enum {
    /* More drift than this is not a waking's. */
    MOST_WAKING_NS = 100000,
    /* A reading has the signal's delay in it. So a step back this small is made up for later, while
     * a larger one is time that a hypervisor took, which only the event counts. */
    JITTER_NS = 200000,
    /* In grains. Drift over a longer stretch has been left to the ticks in it. */
    LONGEST_STRETCH = 8,
    LEAST_SAMPLE_NS = 1000000,
};

void wakings_measure(struct thread *thread, const struct overflow *overflow)
{
    struct wakings *wakings = &thread->sampler.perf.wakings;
    uint64_t sleeps = thread->sampler.schedule.sleeps;
    uint64_t grain_ns =
        recording.period_ns > recording.tick_ns ? recording.period_ns : recording.tick_ns;

    if (sleeps <= wakings->sleeps)
        return;
    int64_t drift_ns = (int64_t)(clock_read(thread_clock(0, CPU_CLOCK_EXACT)) -
                                 thread->cpu_base_ns - overflow->cpu_ns);
    int64_t gain_ns = drift_ns - wakings->drift_ns;
    int64_t most_ns = (int64_t)(sleeps - wakings->sleeps) * MOST_WAKING_NS;
    bool is_comparable = wakings->cpu_ns && gain_ns > -JITTER_NS &&
                         overflow->cpu_ns < wakings->cpu_ns + LONGEST_STRETCH * grain_ns;

    if (is_comparable && gain_ns > 0)
        wakings->owed_ns += (uint64_t)(gain_ns < most_ns ? gain_ns : most_ns);
    if (!is_comparable || gain_ns > 0)
        wakings->drift_ns = drift_ns;
    wakings->sleeps = sleeps;
    wakings->cpu_ns = overflow->cpu_ns;
}

void wakings_sample(struct thread *thread, const struct overflow *overflow)
{
    struct perf_trigger *perf = &thread->sampler.perf;
    uint64_t owed_ns = perf->wakings.owed_ns;

    if (owed_ns < recording.period_ns || owed_ns < LEAST_SAMPLE_NS)
        return;
    sample_take(thread, &(struct sighting){.time_ns = overflow->time_ns,
                                           .weight_ns = owed_ns,
                                           .cpu_ns = overflow->cpu_ns + owed_ns,
                                           .in_kernel = true,
                                           .by_perf = true,
                                           .is_waking = true});
    /* From here on, the event's clock has this time too. */
    perf->opened_ns += owed_ns;
    perf->wakings.cpu_ns += owed_ns;
    perf->wakings.drift_ns -= (int64_t)owed_ns;
    perf->wakings.owed_ns = 0;
}
