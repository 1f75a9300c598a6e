/* Samples say where a thread was, and its CPU clock says for how long. A thread too short to be
 * sure of a sample borrows the stacks of threads like it. */
#include "common/base/alloc.h"
#include "tool/ingest/state.h"

#include <math.h>
#include <string.h>

enum {
    SHORT_THREAD_SAMPLES = 4,
    /* On a busy core short threads tend to run between ticks, so a pool with this many samples is
     * trusted even if chance would have given it more. */
    TRUSTED_POOL_SAMPLES = 4,
};

struct balance {
    uint64_t due_ns;     /* its CPU time, less what is known to be lost */
    uint64_t sampled_ns; /* the weight of its samples, as they were taken */
    uint64_t seen_ns, paid_ns;
    uint32_t pool; /* NONE unless it is short */
};

/* A sample, as a part of what its pool's unsampled threads did. */
struct loan {
    uint32_t stack, flags, region;
    uint64_t time_ns;
    double spare_ns;
};

/* Short threads with one start routine and one creator's stack, or of one short program. */
struct pool {
    uint64_t due_ns, sampled_ns, unsampled_ns;
    VEC(struct loan) loans;
    size_t next_loan;
    double spare_ns;
};

struct scales {
    struct ingest *ingest;
    uint64_t grain_ns; /* the most CPU time between two samples */
    struct balance *balances;
    VEC(struct pool) pools;
    struct bytes_map pool_keys;
};

/* The most CPU time that chance lets samples of this weight stand for. More means that sampling
 * missed something, and spreading it over the samples would be a guess. */
static uint64_t most_explained(const struct scales *scales, uint64_t sampled_ns)
{
    double chance_ns = 4 * sqrt((double)sampled_ns * (double)scales->grain_ns);

    return sampled_ns ? sampled_ns + sampled_ns / 4 + (uint64_t)chance_ns + scales->grain_ns : 0;
}

static uint32_t pool_of(struct scales *scales, uint32_t thread)
{
    const struct ingest *ingest = scales->ingest;
    const struct thread_facts *facts = &ingest->threads.items[thread];
    uint32_t process = ingest->profile->threads.items[thread].process;
    const struct image_facts *image = &ingest->images.items[process];
    char *key = alloc_format("%u %u %d %d %s", facts->spawn_stack, facts->routine,
                             image->main_thread == thread, image->origin,
                             ingest->profile->processes.items[process].name);
    uint32_t fresh = (uint32_t)scales->pools.count;
    uint32_t index = bytes_map_intern(&scales->pool_keys, key, strlen(key), fresh);

    if (index == fresh)
        VEC_PUSH(&scales->pools, (struct pool){0});
    free(key);
    return index;
}

static void charge_loss(struct scales *scales, uint32_t thread, const char *name, uint64_t lost_ns)
{
    uint64_t *due_ns = &scales->balances[thread].due_ns;

    lost_ns = lost_ns < *due_ns ? lost_ns : *due_ns;
    ingest_remainder(scales->ingest, thread, name, lost_ns);
    *due_ns -= lost_ns;
}

/* Spread over the samples, this would inflate the work of short threads. */
static void charge_set_up(struct scales *scales, uint32_t thread)
{
    struct ingest *ingest = scales->ingest;
    uint64_t *due_ns = &scales->balances[thread].due_ns;
    uint64_t set_up_ns = ingest->threads.items[thread].set_up_ns;

    if (!set_up_ns || set_up_ns > *due_ns)
        return;
    uint32_t label = stacks_label(&ingest->stacks, "[thread start]", FUNCTION_MARKER);
    ingest_derive(ingest, thread, stacks_child(&ingest->stacks, NONE, label), set_up_ns,
                  SAMPLE_KERNEL);
    VEC_LAST(&ingest->profile->samples)->time_ns = ingest->profile->threads.items[thread].start_ns;
    *due_ns -= set_up_ns;
}

static void open_balance(struct scales *scales, uint32_t index)
{
    struct thread *thread = &scales->ingest->profile->threads.items[index];
    const struct thread_facts *facts = &scales->ingest->threads.items[index];
    struct balance *balance = &scales->balances[index];

    if (!facts->has_account)
        thread->cpu_ns = balance->sampled_ns;
    balance->due_ns = thread->cpu_ns;
    balance->pool = NONE;
    charge_set_up(scales, index);
    charge_loss(scales, index, "[lost: no space]", facts->no_space_ns);
    charge_loss(scales, index, "[lost: signal blocked]", facts->blocked_ns);
    if (thread->cpu_ns < SHORT_THREAD_SAMPLES * scales->grain_ns) {
        balance->pool = pool_of(scales, index);
        struct pool *pool = &scales->pools.items[balance->pool];
        pool->due_ns += balance->due_ns;
        pool->sampled_ns += balance->sampled_ns;
        pool->unsampled_ns += balance->sampled_ns ? 0 : balance->due_ns;
    } else if (balance->due_ns > most_explained(scales, balance->sampled_ns)) {
        charge_loss(scales, index, "[not sampled]", balance->due_ns - balance->sampled_ns);
    }
}

/* What is left of the sample's share of its pool's time can be lent. */
static void offer_loan(struct pool *pool, const struct sample *sample, uint64_t taken_ns)
{
    double share_ns = (double)taken_ns / (double)pool->sampled_ns * (double)pool->due_ns;
    double spare_ns = share_ns - (double)sample->weight_ns;

    if (pool->unsampled_ns && spare_ns > 0) {
        VEC_PUSH(&pool->loans, (struct loan){sample->stack, sample->flags, sample->region,
                                             sample->time_ns, spare_ns});
        pool->spare_ns += spare_ns;
    }
}

/* Rounds the running sum, so that a thread's weights add up exactly. */
static void scale_sample(struct scales *scales, struct sample *sample)
{
    struct balance *balance = &scales->balances[sample->thread];
    uint64_t taken_ns = sample->weight_ns;

    if (!taken_ns || !balance->sampled_ns)
        return;
    balance->seen_ns += taken_ns;
    uint64_t paid_ns =
        (uint64_t)((unsigned __int128)balance->seen_ns * balance->due_ns / balance->sampled_ns);
    sample->weight_ns = paid_ns - balance->paid_ns;
    balance->paid_ns = paid_ns;
    if (balance->pool != NONE)
        offer_loan(&scales->pools.items[balance->pool], sample, taken_ns);
}

static int by_time(const void *left, const void *right)
{
    const struct loan *a = left, *b = right;

    return a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns) : COMPARE(a->stack, b->stack);
}

static void open_loans(const struct scales *scales, struct pool *pool)
{
    if (pool->loans.count < TRUSTED_POOL_SAMPLES &&
        pool->due_ns > most_explained(scales, pool->sampled_ns))
        pool->loans.count = 0;
    VEC_SORT(&pool->loans, by_time);
    VEC_EACH(loan, &pool->loans)
        loan->spare_ns *= (double)pool->unsampled_ns / pool->spare_ns;
}

/* Threads and loans are both in order of time, so each borrows from those that ran near it. */
static void borrow(struct scales *scales, uint32_t thread)
{
    struct balance *balance = &scales->balances[thread];
    struct pool *pool = &scales->pools.items[balance->pool];

    if (!pool->loans.count) {
        charge_loss(scales, thread, "[too short to sample]", balance->due_ns);
        return;
    }
    while (balance->due_ns) {
        struct loan *loan = &pool->loans.items[pool->next_loan];
        uint64_t part_ns = balance->due_ns;
        if (loan != VEC_LAST(&pool->loans) && loan->spare_ns <= (double)part_ns) {
            part_ns = (uint64_t)loan->spare_ns;
            pool->next_loan++;
        }
        ingest_derive(scales->ingest, thread, loan->stack, part_ns, loan->flags | SAMPLE_ESTIMATE);
        if (part_ns)
            VEC_LAST(&scales->ingest->profile->samples)->region =
                regions_entered(&scales->ingest->regions, thread, loan->region);
        loan->spare_ns -= (double)part_ns;
        balance->due_ns -= part_ns;
    }
}

void ingest_weigh(struct ingest *ingest)
{
    struct profile *profile = ingest->profile;
    uint64_t period_ns = 1000000000 / (ingest->run->asked_hz ? ingest->run->asked_hz : 1);
    size_t taken = profile->samples.count;
    struct scales scales = {
        .ingest = ingest,
        .grain_ns = period_ns > ingest->tick_ns ? period_ns : ingest->tick_ns,
        .balances = alloc_array(profile->threads.count, sizeof *scales.balances),
    };

    VEC_EACH(sample, &profile->samples)
        scales.balances[sample->thread].sampled_ns += sample->weight_ns;
    for (uint32_t thread = 0; thread < profile->threads.count; thread++)
        open_balance(&scales, thread);
    for (size_t i = 0; i < taken; i++)
        scale_sample(&scales, &profile->samples.items[i]);
    VEC_EACH(pool, &scales.pools)
        open_loans(&scales, pool);
    for (uint32_t thread = 0; thread < profile->threads.count; thread++)
        if (scales.balances[thread].pool != NONE && !scales.balances[thread].sampled_ns)
            borrow(&scales, thread);

    VEC_EACH(pool, &scales.pools)
        VEC_FREE(&pool->loans);
    VEC_FREE(&scales.pools);
    bytes_map_free(&scales.pool_keys);
    free(scales.balances);
}
