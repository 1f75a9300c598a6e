/* Reads and writes events' values. The caller has entered a read (readers.h). */
#ifndef SONDE_COUNTERS_SDE_VALUE_H
#define SONDE_COUNTERS_SDE_VALUE_H

#include "runtime/counters/sde/event.h"

union sde_bits {
    int64_t bits;
    double real;
};

static inline double sde_real(int64_t bits)
{
    return (union sde_bits){.bits = bits}.real;
}

static inline int64_t sde_bits(double real)
{
    return (union sde_bits){.real = real}.bits;
}

/* Integers wrap around. */
static inline int64_t sde_difference(enum sde_type type, int64_t from, int64_t less)
{
    return type == SDE_REAL ? sde_bits(sde_real(from) - sde_real(less))
                            : (int64_t)((uint64_t)from - (uint64_t)less);
}

/* Writes only a change, so that threads which read one event share its cache line. */
static inline void sde_remember(struct sde_event *event, int64_t value)
{
    if (atomic_load_explicit(&event->last, memory_order_relaxed) != value)
        atomic_store_explicit(&event->last, value, memory_order_relaxed);
    if (!atomic_load_explicit(&event->has_last, memory_order_relaxed))
        event->has_last = true;
}

/* False if the event has no value. */
bool sde_value(struct sde_event *event, int64_t *value);

/* The values that a group's delta members, at any depth, had when a set started. */
struct sde_starts {
    size_t count, capacity;
    struct sde_start {
        const struct sde_event *event;
        int64_t value;
    } * members;
};

/* Adds the group's members to `starts`. False without memory. */
bool sde_note_starts(const struct sde_event *group, struct sde_starts *starts);
/* Folds the members' values, less those in `starts`. False if none has a value. */
bool sde_group_value(const struct sde_event *group, const struct sde_starts *starts,
                     int64_t *total);

/* sde_value for the commonest kinds; false for the others. */
static inline bool sde_plain_value(struct sde_event *event, int64_t *value)
{
    enum sde_kind kind = event->kind;

    if (kind != SDE_INT64_VARIABLE && kind != SDE_CREATED)
        return false;
    int64_t own = __atomic_load_n((int64_t *)event->definition.address, __ATOMIC_RELAXED);
    *value = (int64_t)((uint64_t)own + (uint64_t)event->carried);
    sde_remember(event, *value);
    return true;
}

/* Sets the library's variable. False if the event is not writable. */
bool sde_store(struct sde_event *event, int64_t value);

#endif
