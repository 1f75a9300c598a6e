/* The `exact` source of counts. A thread runs translated while it has a part running. */
#include "runtime/counters/source.h"

#include "common/base/exact_errors.h"
#include "common/isa/measures.h"
#include "exact/watch.h"
#include "runtime/core/thread.h"
#include "runtime/counters/memory.h"

#include <string.h>

/* The other events of the catalog are named like their measures, with hyphens. */
static const struct {
    const char *event;
    enum measure measure;
} renamed[] = {
    {"single-flops", MEASURE_FLOPS_SINGLE},
    {"double-flops", MEASURE_FLOPS_DOUBLE},
    {"single-vector-instructions", MEASURE_VECTOR_SINGLE},
    {"double-vector-instructions", MEASURE_VECTOR_DOUBLE},
    {"loads-and-stores", MEASURE_ACCESSES},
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
        [EXACT_NO_MEMORY] = ENOBUFS,   [EXACT_USES_GS] = EADDRINUSE,
        [EXACT_BAD_CODE] = ENOEXEC,    [EXACT_ESCAPED] = ENOTRECOVERABLE,
        [EXACT_OTHER_ZYDIS] = ELIBBAD, [EXACT_BREAKPOINT] = ECANCELED,
    };

    return -errors[trouble];
}

static enum measure measure_of(const char *event)
{
    char name[COUNTER_NAME_BYTES] = "";

    for (size_t i = 0; i < sizeof renamed / sizeof *renamed; i++)
        if (strcmp(event, renamed[i].event) == 0)
            return renamed[i].measure;
    for (size_t i = 0; event[i] && i + 1 < sizeof name; i++)
        name[i] = (char)(event[i] == '-' ? '_' : event[i]);
    return measure_named(name);
}

static int find(const char *name, struct counter_event *event, struct counter_problem *problem)
{
    (void)problem;
    event->code[0] = measure_of(name);
    return event->code[0] == MEASURES ? -ENOENT : 0;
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
        values[i] = measure_value((enum measure)part->request->events[i].code[0], counts.of);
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
