/* Starts, reads and stops sets. */
#include "runtime/counters/set.h"

#include <errno.h>
#include <string.h>

bool counter_set_is_running(const struct counter_set *set)
{
    return set->generation != 0 && is_this_generation(set->generation);
}

uint64_t counter_set_scaled(const struct counter_set *set)
{
    return set->scaled;
}

static void stop_parts(struct counter_set *set, size_t count)
{
    while (count > 0) {
        const struct part *part = &set->layout->parts[--count];
        if (part->source->stop)
            part->source->stop(part->state);
    }
    set->generation = 0;
}

void counter_set_abandon(struct counter_set *set)
{
    if (!counter_set_is_running(set))
        return;
    overflow_end(set);
    stop_parts(set, set->layout->part_count);
}

int counter_set_start(struct counter_set *set, struct counter_problem *problem)
{
    const struct layout *layout = set->layout;
    struct counter_problem unwanted;
    size_t started = 0;

    if (counter_set_is_running(set))
        return counter_fail(problem, COUNTER_MISUSE, -EBUSY, "the set is running", NULL);
    int result = overflow_begin(set, problem);
    set->has_offsets = false;
    set->generation = counter_generation();
    while (result == 0 && started < layout->part_count) {
        const struct part *part = &layout->parts[started];
        result = part->source->start(part->state, problem ? problem : &unwanted);
        started += result == 0;
    }
    if (result == 0) {
        overflow_release(set);
    } else {
        overflow_end(set);
        stop_parts(set, started);
    }
    return result;
}

static __attribute__((noinline)) int read_parts(struct counter_set *set, int64_t *values)
{
    const struct layout *layout = set->layout;
    int64_t own[COUNTER_SET_MOST];

    for (const struct part *part = layout->parts; part < layout->parts + layout->part_count;
         part++) {
        uint64_t scaled = 0;
        int result = part->source->read(part->state, own, &scaled);
        if (result != 0)
            return result;
        for (size_t i = 0; i < part->request.count; i++) {
            size_t place = part->places[i];
            uint64_t offset = set->has_offsets ? (uint64_t)set->offsets[place] : 0;
            values[place] = (int64_t)((uint64_t)own[i] + offset);
            set->scaled |= (scaled >> i & 1) << place;
        }
    }
    return 0;
}

static __attribute__((noinline)) int repeat_last(const struct counter_set *set, int64_t *values)
{
    if (set->generation != 0)
        return -ESTALE;
    memcpy(values, set->last, set->layout->count * sizeof *values);
    return set->last_result;
}

int counter_set_read(struct counter_set *set, int64_t *values)
{
    const struct layout *layout = set->layout;

    if (set->generation == 0 || !is_this_generation(set->generation))
        return repeat_last(set, values);
    set->scaled = 0;
    if (layout->part_count != 1 || set->has_offsets)
        return read_parts(set, values);
    /* A tail call: after a system call, each return is mispredicted. */
    return layout->parts[0].source->read(layout->parts[0].state, values, &set->scaled);
}

int counter_set_stop(struct counter_set *set, int64_t *values)
{
    const struct layout *layout = set->layout;

    if (!counter_set_is_running(set))
        return -EINVAL;
    overflow_end(set);
    memset(set->last, 0, layout->count * sizeof *set->last);
    set->last_result = counter_set_read(set, set->last);
    stop_parts(set, layout->part_count);
    bool is_handed_over = values && set->last_result == 0;
    for (size_t i = 0; i < layout->count; i++) {
        if (is_handed_over)
            values[i] = set->last[i];
        if (layout->members[i].event.value == COUNTER_POINTER)
            set->last[i] = 0;
    }
    return set->last_result;
}

/* NULL values stand for a reset. */
static int rewrite_part(struct counter_set *set, const struct part *part, const int64_t *values)
{
    bool is_stored = values && part->source->write;
    int64_t own[COUNTER_SET_MOST];

    for (size_t i = 0; i < part->request.count; i++) {
        own[i] = values ? values[part->places[i]] : 0;
        set->offsets[part->places[i]] =
            is_stored || part->request.events[i].is_instant ? 0 : own[i];
    }
    return is_stored ? part->source->write(part->state, own) : part->source->reset(part->state);
}

static int rewrite(struct counter_set *set, const int64_t *values)
{
    const struct layout *layout = set->layout;
    int result = 0;

    if (!counter_set_is_running(set)) {
        for (size_t i = 0; i < layout->count; i++)
            set->last[i] =
                values && layout->members[i].event.value != COUNTER_POINTER ? values[i] : 0;
        set->generation = set->scaled = 0;
        set->last_result = 0;
        return 0;
    }
    bool was_held = overflow_suspend(set);
    for (size_t i = 0; i < layout->part_count; i++) {
        int own = rewrite_part(set, &layout->parts[i], values);
        result = result ? result : own;
    }
    set->has_offsets = values != NULL;
    overflow_resume(set, was_held);
    return result;
}

int counter_set_reset(struct counter_set *set)
{
    return rewrite(set, NULL);
}

int counter_set_write(struct counter_set *set, const int64_t *values)
{
    return rewrite(set, values);
}
