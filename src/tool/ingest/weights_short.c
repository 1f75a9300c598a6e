/* Weighs the samples of threads too short to be sure of any. Like threads form a pool, and the time
 * that they spent at each age is shared out among the samples of that age. So a trigger that comes
 * at one age only speaks for no other. A thread whose own samples fall short borrows from others.
 */
#include "common/base/alloc.h"
#include "tool/ingest/weights.h"

#include <math.h>

enum {
    /* A quarter of a grain each. A sample's age is read in the handler, which a thread's first
     * signal takes 60 us or more to reach, and that must be a small part of one. */
    AGES = 16,
    /* Ages are joined into bands of at least so many grains, in which a lack of samples shows. */
    BAND_GRAINS = 32,
};

/* A stretch of ages. Where a thread had a perf event from its start, the samples by perf place its
 * time in user mode, and ticks need only place the rest. */
struct band {
    double early_time_ns, late_time_ns; /* of threads with such an event, and without */
    double early_perf_ns, early_ticks_ns, late_samples_ns;
};

struct members {
    VEC(uint32_t) threads;
    VEC(size_t) samples;
};

/* A part of a sample's fair weight that its own thread has no room for. */
struct loan {
    struct sample sample;
    double spare_ns;
};

struct pool {
    struct weighing *weighing;
    const struct members *members;
    struct band ages[AGES];
    double factors[AGES];
    double age_ns, time_ns, unplaced_ns;
    VEC(struct loan) loans;
};

static bool is_early(const struct pool *pool, uint32_t thread)
{
    return pool->weighing->ingest->threads.items[thread].has_early_perf;
}

/* Afterwards each sample's clock holds its age's number. */
static void sort_by_age(struct pool *pool)
{
    struct ingest *ingest = pool->weighing->ingest;
    struct balance *balances = pool->weighing->balances;

    VEC_EACH(thread, &pool->members->threads) {
        double left_ns = (double)balances[*thread].due_ns;
        pool->time_ns += left_ns;
        for (struct band *age = pool->ages; left_ns > 0 && age < pool->ages + AGES; age++) {
            *(is_early(pool, *thread) ? &age->early_time_ns : &age->late_time_ns) +=
                fmin(left_ns, pool->age_ns);
            left_ns -= pool->age_ns;
        }
    }
    VEC_EACH(index, &pool->members->samples) {
        const struct sample *sample = &ingest->profile->samples.items[*index];
        struct sample_clock *clock = &ingest->sample_clocks.items[*index];
        struct balance *balance = &balances[sample->thread];
        double age_ns = (double)clock->ns + (clock->by_perf ? 0 : balance->perf_ns);
        balance->perf_ns += clock->by_perf ? (double)sample->weight_ns : 0;
        clock->ns = (uint64_t)fmin(fmin(age_ns, (double)balance->due_ns) / pool->age_ns, AGES - 1);
        struct band *age = &pool->ages[clock->ns];
        *(!is_early(pool, sample->thread) ? &age->late_samples_ns
          : clock->by_perf                ? &age->early_perf_ns
                                          : &age->early_ticks_ns) += (double)sample->weight_ns;
    }
}

/* The part of `time_ns` that samples of this weight cannot stand for. `spread_ns` is the time whose
 * sampling error applies. */
static double shortfall(const struct pool *pool, double time_ns, double sampled_ns,
                        double spread_ns)
{
    double chance_ns = 3 * sqrt(spread_ns * pool->weighing->grain_ns);

    return time_ns > 1.25 * sampled_ns + chance_ns ? time_ns - sampled_ns : 0;
}

/* Returns the factor for the band's samples. */
static double weigh_band(struct pool *pool, const struct band *band)
{
    double time_ns = band->early_time_ns + band->late_time_ns;
    double sampled_ns = band->early_perf_ns + band->early_ticks_ns + band->late_samples_ns;
    double unplaced_ns =
        shortfall(pool, band->early_time_ns - band->early_perf_ns, band->early_ticks_ns,
                  band->early_time_ns) +
        shortfall(pool, band->late_time_ns, band->late_samples_ns, band->late_time_ns);

    pool->unplaced_ns += sampled_ns ? unplaced_ns : time_ns;
    return sampled_ns ? (time_ns - unplaced_ns) / sampled_ns : 0;
}

static void weigh_bands(struct pool *pool)
{
    double least_ns = BAND_GRAINS * pool->weighing->grain_ns, left_ns = pool->time_ns;
    struct band band = {0};

    for (int first = 0, age = 0; age < AGES; age++) {
        const struct band *next = &pool->ages[age];
        band.early_time_ns += next->early_time_ns;
        band.late_time_ns += next->late_time_ns;
        band.early_perf_ns += next->early_perf_ns;
        band.early_ticks_ns += next->early_ticks_ns;
        band.late_samples_ns += next->late_samples_ns;
        left_ns -= next->early_time_ns + next->late_time_ns;
        if (age < AGES - 1 && fmin(band.early_time_ns + band.late_time_ns, left_ns) < least_ns)
            continue;
        for (double factor = weigh_band(pool, &band); first <= age; first++)
            pool->factors[first] = factor;
        band = (struct band){0};
    }
}

/* What the thread's own samples will stand for. In a small pool, they say more about it than the
 * few others' do. */
static double own_part(const struct pool *pool, const struct balance *balance)
{
    bool is_small = pool->time_ns < BAND_GRAINS * pool->weighing->grain_ns;

    return balance->fair_ns && is_small ? (double)balance->measured_ns
                                        : fmin(balance->fair_ns, (double)balance->measured_ns);
}

static int by_time(const void *left, const void *right)
{
    const struct sample *a = &((const struct loan *)left)->sample;
    const struct sample *b = &((const struct loan *)right)->sample;

    return a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns) : COMPARE(a->stack, b->stack);
}

/* Returns the sum of the loans. */
static double gather_loans(struct pool *pool)
{
    struct ingest *ingest = pool->weighing->ingest;
    struct balance *balances = pool->weighing->balances;
    double lent_ns = 0;

    VEC_EACH(index, &pool->members->samples) {
        struct sample *sample = &ingest->profile->samples.items[*index];
        weighing_scale(sample, pool->factors[ingest->sample_clocks.items[*index].ns]);
        balances[sample->thread].fair_ns += (double)sample->weight_ns;
    }
    VEC_EACH(index, &pool->members->samples) {
        const struct sample *sample = &ingest->profile->samples.items[*index];
        const struct balance *balance = &balances[sample->thread];
        if (balance->fair_ns <= own_part(pool, balance))
            continue;
        double spare_ns =
            (double)sample->weight_ns * (1 - own_part(pool, balance) / balance->fair_ns);
        VEC_PUSH(&pool->loans, (struct loan){*sample, spare_ns});
        lent_ns += spare_ns;
    }
    VEC_SORT(&pool->loans, by_time);
    return lent_ns;
}

/* Threads and loans are both in order of time, so each borrows from those that ran near it. */
static void lend(struct pool *pool, double lent_ns)
{
    struct weighing *weighing = pool->weighing;
    struct loan *loan = pool->loans.items;
    double wanted_ns = 0;

    VEC_EACH(thread, &pool->members->threads)
        wanted_ns += (double)weighing->balances[*thread].due_ns -
                     own_part(pool, &weighing->balances[*thread]);
    double placed_ns = loan ? fmax(wanted_ns - pool->unplaced_ns, 0) : 0;
    VEC_EACH(each, &pool->loans)
        each->spare_ns *= placed_ns / lent_ns;

    VEC_EACH(thread, &pool->members->threads) {
        struct balance *balance = &weighing->balances[*thread];
        uint64_t own_ns = (uint64_t)(own_part(pool, balance) + 0.5);
        if (balance->due_ns <= own_ns)
            continue;
        weighing_leave_unplaced(weighing, *thread, "[too short to sample]",
                                (double)(balance->due_ns - own_ns) * (1 - placed_ns / wanted_ns),
                                weighing->ingest->profile->threads.items[*thread].end_ns);
        while (loan && balance->due_ns > own_ns) {
            double part_ns = (double)(balance->due_ns - own_ns);
            bool uses_it_up = loan != VEC_LAST(&pool->loans) && loan->spare_ns <= part_ns;
            weighing_borrow(weighing, *thread, loan->sample, uses_it_up ? loan->spare_ns : part_ns);
            loan->spare_ns -= part_ns;
            loan += uses_it_up;
        }
    }
}

void weigh_short_threads(struct weighing *weighing)
{
    const struct profile *profile = weighing->ingest->profile;
    const struct balance *balances = weighing->balances;
    struct members *pools = alloc_array(weighing->pool_count, sizeof *pools);

    for (uint32_t thread = 0; thread < profile->threads.count; thread++)
        if (balances[thread].is_short)
            VEC_PUSH(&pools[balances[thread].pool].threads, thread);
    for (size_t i = 0; i < weighing->sample_count; i++)
        if (balances[profile->samples.items[i].thread].is_short)
            VEC_PUSH(&pools[balances[profile->samples.items[i].thread].pool].samples, i);

    for (struct members *members = pools; members < pools + weighing->pool_count; members++) {
        struct pool pool = {.weighing = weighing,
                            .members = members,
                            .age_ns = SHORT_THREAD_GRAINS * weighing->grain_ns / AGES};
        sort_by_age(&pool);
        weigh_bands(&pool);
        lend(&pool, gather_loans(&pool));
        VEC_FREE(&pool.loans);
        VEC_FREE(&members->threads);
        VEC_FREE(&members->samples);
    }
    free(pools);
}
