#include "tool/ingest/weights.h"

#include "common/base/alloc.h"

#include <math.h>
#include <string.h>

static uint64_t take_from_due(struct weighing *weighing, uint32_t thread, double weight_ns)
{
    uint64_t *due_ns = &weighing->balances[thread].due_ns;
    uint64_t taken_ns =
        weight_ns < (double)*due_ns ? (uint64_t)(fmax(weight_ns, 0) + 0.5) : *due_ns;

    *due_ns -= taken_ns;
    return taken_ns;
}

void weighing_leave_unplaced(struct weighing *weighing, uint32_t thread, const char *name,
                             double weight_ns, uint64_t time_ns)
{
    uint64_t taken_ns = take_from_due(weighing, thread, weight_ns);

    ingest_remainder(weighing->ingest, thread, name, taken_ns);
    if (taken_ns)
        VEC_LAST(&weighing->ingest->profile->samples)->time_ns = time_ns;
}

void weighing_borrow(struct weighing *weighing, uint32_t thread, struct sample lender,
                     double weight_ns)
{
    struct ingest *ingest = weighing->ingest;
    uint64_t taken_ns = take_from_due(weighing, thread, weight_ns);

    ingest_derive(ingest, thread, lender.stack, taken_ns, lender.flags | SAMPLE_ESTIMATE);
    if (taken_ns)
        VEC_LAST(&ingest->profile->samples)->region =
            regions_entered(&ingest->regions, thread, lender.region);
}

static uint32_t pool_of(struct weighing *weighing, struct bytes_map *pools, uint32_t thread)
{
    const struct ingest *ingest = weighing->ingest;
    const struct thread_facts *facts = &ingest->threads.items[thread];
    uint32_t process = ingest->profile->threads.items[thread].process;
    const struct image_facts *image = &ingest->images.items[process];
    char *key = alloc_format("%u %u %d %d %s", facts->spawn_stack, facts->routine,
                             image->main_thread == thread, image->origin,
                             ingest->profile->processes.items[process].name);
    uint32_t index = bytes_map_intern(pools, key, strlen(key), weighing->pool_count);

    weighing->pool_count += index == weighing->pool_count;
    free(key);
    return index;
}

static void open_balance(struct weighing *weighing, uint32_t index)
{
    struct ingest *ingest = weighing->ingest;
    const struct thread *thread = &ingest->profile->threads.items[index];
    const struct thread_facts *facts = &ingest->threads.items[index];
    struct balance *balance = &weighing->balances[index];
    bool is_first = ingest->images.items[thread->process].main_thread == index;

    balance->due_ns = thread->cpu_ns;
    /* Spread over the samples, this would inflate the work of short threads. */
    ingest_overhead(ingest, index, is_first ? OVERHEAD_PROGRAM_START : OVERHEAD_THREAD_START,
                    take_from_due(weighing, index, (double)facts->set_up_ns));
    weighing_leave_unplaced(weighing, index, "[lost: no space]", (double)facts->no_space_ns,
                            thread->end_ns);
    weighing_leave_unplaced(weighing, index, "[lost: signal blocked]", (double)facts->blocked_ns,
                            thread->end_ns);
    balance->measured_ns = balance->due_ns;
    balance->is_short = (double)balance->due_ns < SHORT_THREAD_GRAINS * weighing->grain_ns;
}

/* Takes up what rounding has left, so that each thread's weights add up exactly. */
static void close_balances(struct weighing *weighing)
{
    struct profile *profile = weighing->ingest->profile;
    struct running_sum {
        double fair_ns, seen_ns;
        uint64_t paid_ns;
    } *sums = alloc_array(profile->threads.count, sizeof *sums);

    for (size_t i = 0; i < weighing->sample_count; i++)
        sums[profile->samples.items[i].thread].fair_ns +=
            (double)profile->samples.items[i].weight_ns;
    for (size_t i = 0; i < weighing->sample_count; i++) {
        struct sample *sample = &profile->samples.items[i];
        struct running_sum *sum = &sums[sample->thread];
        uint64_t due_ns = weighing->balances[sample->thread].due_ns;
        if (!sample->weight_ns)
            continue;
        sum->seen_ns += (double)sample->weight_ns;
        uint64_t paid_ns = sum->seen_ns < sum->fair_ns
                               ? (uint64_t)(sum->seen_ns / sum->fair_ns * (double)due_ns)
                               : due_ns;
        sample->weight_ns = less(paid_ns, sum->paid_ns);
        sum->paid_ns += sample->weight_ns;
    }
    for (uint32_t thread = 0; thread < profile->threads.count; thread++) {
        struct balance *balance = &weighing->balances[thread];
        ingest_remainder(weighing->ingest, thread,
                         balance->is_short ? "[too short to sample]" : "[not sampled]",
                         balance->due_ns - sums[thread].paid_ns);
    }
    free(sums);
}

void ingest_weigh(struct ingest *ingest)
{
    struct profile *profile = ingest->profile;
    double period_ns = 1e9 / (ingest->run->asked_hz ? ingest->run->asked_hz : 1);
    struct bytes_map pools = {0};
    struct weighing weighing = {
        .ingest = ingest,
        .sample_count = profile->samples.count,
        .period_ns = period_ns,
        .grain_ns = fmax(period_ns, (double)ingest->tick_ns),
        .balances = alloc_array(profile->threads.count, sizeof *weighing.balances),
    };

    VEC_EACH(sample, &profile->samples)
        if (!ingest->threads.items[sample->thread].has_account)
            profile->threads.items[sample->thread].cpu_ns += sample->weight_ns;
    for (uint32_t thread = 0; thread < profile->threads.count; thread++) {
        open_balance(&weighing, thread);
        weighing.balances[thread].pool = pool_of(&weighing, &pools, thread);
    }
    weigh_long_threads(&weighing);
    weigh_short_threads(&weighing);
    close_balances(&weighing);

    bytes_map_free(&pools);
    free(weighing.balances);
    VEC_FREE(&ingest->sample_clocks);
}
