/* The `exact` source of counts. A thread runs translated while it has a part running. */
#include "runtime/counters/source.h"

#include "common/base/exact_errors.h"
#include "exact/announce.h"
#include "exact/watch.h"
#include "runtime/core/thread.h"
#include "runtime/counters/memory.h"

#include <string.h>

#define KIND(name) (1U << COUNT_##name)
#define WIDTHS(name) (KIND(name##_SCALAR) | KIND(name##_128) | KIND(name##_256) | KIND(name##_512))
#define UNCONDITIONAL (KIND(JUMPS) | KIND(CALLS) | KIND(RETURNS))

static const struct {
    const char *name;
    uint32_t added, subtracted;
} sums[] = {
    {"instructions", KIND(INSTRUCTIONS), 0},
    {"branches", KIND(CONDITIONAL_BRANCHES) | UNCONDITIONAL, 0},
    {"conditional-branches", KIND(CONDITIONAL_BRANCHES), 0},
    {"unconditional-branches", UNCONDITIONAL, 0},
    {"taken-branches", KIND(TAKEN_BRANCHES), 0},
    {"untaken-branches", KIND(CONDITIONAL_BRANCHES), KIND(TAKEN_BRANCHES)},
    {"flops", KIND(FLOPS_X87) | KIND(FLOPS_HALF) | WIDTHS(FLOPS_SINGLE) | WIDTHS(FLOPS_DOUBLE), 0},
    {"single-flops", WIDTHS(FLOPS_SINGLE), 0},
    {"double-flops", WIDTHS(FLOPS_DOUBLE), 0},
    {"fp-instructions", KIND(FP_INSTRUCTIONS), 0},
    {"fma-instructions", KIND(FMA_INSTRUCTIONS), 0},
    {"vector-instructions", KIND(VECTOR_INSTRUCTIONS), 0},
    {"single-vector-instructions", KIND(VECTOR_SINGLE), 0},
    {"double-vector-instructions", KIND(VECTOR_DOUBLE), 0},
    {"loads", KIND(LOADS), 0},
    {"stores", KIND(STORES), 0},
    {"loads-and-stores", KIND(LOADS) | KIND(STORES), 0},
};

struct exact_part {
    const struct counter_request *request;
    bool is_started; /* it holds one of its thread's starts */
    struct watched thread;
    struct exact_counts base;
};

/* Set inside exact_read, which a signal handler must not enter again. */
static _Thread_local volatile bool is_reading;

static int error_of(enum exact_trouble trouble)
{
    static const int errors[] = {
        [EXACT_NO_MEMORY] = ENOBUFS,
        [EXACT_USES_GS] = EADDRINUSE,
        [EXACT_BAD_CODE] = ENOEXEC,
        [EXACT_ESCAPED] = ENOTRECOVERABLE,
    };

    return -errors[trouble];
}

static int find(const char *name, struct counter_event *event, struct counter_problem *problem)
{
    (void)problem;
    for (size_t i = 0; i < sizeof sums / sizeof *sums; i++) {
        if (strcmp(name, sums[i].name) == 0) {
            event->code[0] = i;
            return 0;
        }
    }
    return -ENOENT;
}

static int64_t value_of(const struct counter_event *event, const struct exact_counts *counts)
{
    int64_t value = 0;

    for (uint32_t kinds = sums[event->code[0]].added; kinds; kinds &= kinds - 1)
        value += counts->of[__builtin_ctz(kinds)];
    for (uint32_t kinds = sums[event->code[0]].subtracted; kinds; kinds &= kinds - 1)
        value -= counts->of[__builtin_ctz(kinds)];
    return value;
}

static int open_part(const struct counter_request *request, void **opened,
                     struct counter_problem *problem)
{
    if (!(request->domains & COUNTER_USER_MODE))
        return counter_fail(problem, COUNTER_NOT_SUPPORTED, -EOPNOTSUPP,
                            "exact counts are of user mode only", NULL);
    struct exact_part *part = counter_allocate(sizeof *part);
    if (!part)
        return counter_fail_for_memory(problem);
    part->request = request;
    *opened = part;
    return 0;
}

/* Only a thread itself can leave translated code: stopped by another, it stays there. */
static void stop(void *opened)
{
    struct exact_part *part = opened;

    if (part->is_started && watch_is_of_caller(&part->thread))
        exact_stop();
    part->is_started = false;
}

static void close_part(void *opened)
{
    stop(opened);
    counter_release(opened);
}

static int read_totals(struct exact_part *part, struct exact_counts *counts)
{
    enum exact_trouble trouble;

    if (!watch_is_of_caller(&part->thread) || is_reading ||
        (thread_current && thread_current->sampler.is_handling)) {
        int error = watch_read(&part->thread, counts, &trouble);
        return error ? error : error_of(trouble);
    }
    is_reading = true;
    trouble = exact_read(counts);
    is_reading = false;
    return error_of(trouble);
}

static int reset(void *opened)
{
    struct exact_part *part = opened;

    return read_totals(part, &part->base);
}

static int start(void *opened, struct counter_problem *problem)
{
    struct exact_part *part = opened;
    int saved_errno = errno;

    stop(part); /* in a forked child, it holds its parent's start */
    exact_announce();
    int error = error_of(exact_start());
    errno = saved_errno;
    if (!error) {
        part->is_started = true;
        watch_caller(&part->thread);
        error = reset(part);
    }
    if (!error)
        return 0;
    stop(part);
    return counter_fail(problem, error == -ENOBUFS ? COUNTER_NO_RESOURCE : COUNTER_NOT_SUPPORTED,
                        error, exact_error_cause(-error), NULL);
}

static int read_part(void *opened, int64_t *values, uint64_t *scaled)
{
    struct exact_part *part = opened;
    struct exact_counts counts;
    int error = read_totals(part, &counts);

    (void)scaled;
    if (error)
        return error;
    for (int kind = 0; kind < COUNT_KINDS; kind++)
        counts.of[kind] -= part->base.of[kind];
    for (size_t i = 0; i < part->request->count; i++)
        values[i] = value_of(&part->request->events[i], &counts);
    return 0;
}

const struct counter_source counter_plugin = {
    .label = COUNTER_EXACT,
    .find = find,
    .open = open_part,
    .close = close_part,
    .start = start,
    .stop = stop,
    .read = read_part,
    .reset = reset,
};
