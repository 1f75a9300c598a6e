#include "exact/watch.h"

#include "exact/engine.h"
#include "exact/glue.h"
#include "runtime/core/clock.h"

#include <errno.h>
#include <pthread.h>

/* A thread that has run this long with no count growing is inside a loop. */
enum { LAG_MOST_NS = 2000000 };

static _Thread_local struct {
    uint32_t serial;
    struct exact_counts bias;
} own;

static void add_weighted(struct exact_counts *counts, const volatile int64_t *runs, int sign)
{
    for (uint32_t i = 0, count = engine.counter_count; i < count; i++) {
        int64_t times = sign * runs[i];
        for (int kind = 0; times && kind < COUNT_KINDS; kind++)
            counts->of[kind] += times * engine.counters[i].weights.of[kind];
    }
}

void watch_caller(struct watched *watched)
{
    const struct context *context = glue_own_context();

    if (own.serial != context->serial) {
        own.serial = context->serial;
        own.bias = context->totals;
        add_weighted(&own.bias, context->seen, -1);
    }
    *watched = (struct watched){
        .context = context, .serial = context->serial, .bias = own.bias, .instructions = -1};
    pthread_getcpuclockid(pthread_self(), &watched->clock);
}

bool watch_is_of_caller(const struct watched *watched)
{
    return watched->serial == own.serial;
}

int watch_read(struct watched *watched, struct exact_counts *counts, enum exact_trouble *trouble)
{
    const struct context *context = watched->context;
    uint64_t cpu_ns = clock_read(watched->clock);

    *counts = watched->bias;
    add_weighted(counts, context->counters, 1);
    *trouble = context->trouble;
    if (!context->is_taken || context->serial != watched->serial)
        return -ESRCH;
    if (counts->of[COUNT_INSTRUCTIONS] != watched->instructions) {
        watched->instructions = counts->of[COUNT_INSTRUCTIONS];
        watched->cpu_ns = cpu_ns;
    }
    return !*trouble && cpu_ns > watched->cpu_ns + LAG_MOST_NS ? -EINPROGRESS : 0;
}
