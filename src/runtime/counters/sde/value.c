#include "runtime/counters/sde/value.h"

#include "common/base/syscall.h"
#include "runtime/counters/sde/alarms.h"
#include "runtime/counters/sde/readers.h"

#include <errno.h>
#include <stdlib.h>

static int64_t fold_integers(enum sde_fold fold, int64_t left, int64_t right)
{
    if (fold == SDE_SUM)
        return (int64_t)((uint64_t)left + (uint64_t)right);
    return (fold == SDE_MAX ? right > left : right < left) ? right : left;
}

static int64_t fold_reals(enum sde_fold fold, double left, double right)
{
    if (fold == SDE_SUM)
        return sde_bits(left + right);
    return sde_bits((fold == SDE_MAX ? right > left : right < left) ? right : left);
}

static bool append_start(struct sde_starts *starts, struct sde_start start)
{
    if (starts->count == starts->capacity) {
        size_t capacity = 2 * starts->capacity + 8;
        struct sde_start *members = reallocarray(starts->members, capacity, sizeof start);

        if (!members)
            return false;
        starts->members = members;
        starts->capacity = capacity;
    }
    starts->members[starts->count++] = start;
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): groups nest, and none holds itself */
bool sde_note_starts(const struct sde_event *group, struct sde_starts *starts)
{
    bool is_whole = true;

    for (const struct sde_member *member = group->members; member; member = member->next) {
        struct sde_event *event = member->event;
        int64_t value;

        if (event->definition.kind == SDE_GROUP)
            is_whole &= sde_note_starts(event, starts);
        else if (!event->definition.is_instant && sde_value(event, &value))
            is_whole &= append_start(starts, (struct sde_start){event, value});
    }
    return is_whole;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool member_value(struct sde_event *event, const struct sde_starts *starts, int64_t *value)
{
    if (event->definition.kind == SDE_GROUP)
        return sde_group_value(event, starts, value);
    if (!sde_value(event, value))
        return false;
    for (size_t i = 0; i < starts->count; i++)
        if (starts->members[i].event == event) {
            *value = sde_difference(event->definition.type, *value, starts->members[i].value);
            break;
        }
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
bool sde_group_value(const struct sde_event *group, const struct sde_starts *starts, int64_t *total)
{
    const struct sde_definition *definition = &group->definition;
    bool has_value = false;

    for (const struct sde_member *member = group->members; member; member = member->next) {
        enum sde_type type = member->event->definition.type;
        int64_t value;

        if (type == SDE_POINTER || !member_value(member->event, starts, &value))
            continue;
        if (type != definition->type)
            value = type == SDE_REAL ? (int64_t)sde_real(value) : sde_bits((double)value);
        if (!has_value)
            *total = value;
        else if (definition->type == SDE_REAL)
            *total = fold_reals(definition->fold, sde_real(*total), sde_real(value));
        else
            *total = fold_integers(definition->fold, *total, value);
        has_value = true;
    }
    return has_value;
}

static int64_t call(const struct sde_definition *definition)
{
    int saved = errno;
    int64_t value = definition->read(definition->address);

    errno = saved;
    return value;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool value_as(enum sde_kind kind, struct sde_event *event, int64_t *value)
{
    const struct sde_definition *definition = &event->definition;
    const volatile void *address = definition->address;

    switch (kind) {
    case SDE_INT64_VARIABLE:
    case SDE_DOUBLE_VARIABLE:
    case SDE_CREATED:
        *value = *(const volatile int64_t *)address;
        break;
    case SDE_INT32_VARIABLE:
        *value = *(const volatile int32_t *)address;
        break;
    case SDE_FLOAT_VARIABLE:
        *value = sde_bits(*(const volatile float *)address);
        break;
    case SDE_CALLBACK:
    case SDE_STORE:
        *value = call(definition);
        break;
    case SDE_GROUP:
        if (!sde_group_value(event, &(struct sde_starts){0}, value))
            return false;
        break;
    case SDE_ABSENT:
    case SDE_STOPPED:
        *value = event->last;
        return event->has_last;
    }
    if (definition->type == SDE_POINTER)
        return true;
    if (event->carried)
        *value = definition->type == SDE_REAL
                     ? fold_reals(SDE_SUM, sde_real(*value), sde_real(event->carried))
                     : fold_integers(SDE_SUM, *value, event->carried);
    sde_remember(event, *value);
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
bool sde_value(struct sde_event *event, int64_t *value)
{
    return value_as(event->kind, event, value);
}

bool sde_store(struct sde_event *event, int64_t value)
{
    enum sde_kind kind = event->kind;
    volatile void *address = event->definition.address;

    if (!event->definition.is_writable)
        return false;
    if (kind == SDE_INT64_VARIABLE || kind == SDE_DOUBLE_VARIABLE || kind == SDE_CREATED)
        *(volatile int64_t *)address = value;
    else if (kind == SDE_INT32_VARIABLE)
        *(volatile int32_t *)address = (int32_t)value;
    else if (kind == SDE_FLOAT_VARIABLE)
        *(volatile float *)address = (float)sde_real(value);
    else
        return false;
    return true;
}

bool sde_read(struct sde_event *event, int64_t *value)
{
    event->is_wanted = true;
    sde_visitor_enter();
    bool has_value = sde_value(event, value);
    sde_visitor_leave();
    return has_value;
}

static bool is_variable(enum sde_kind kind)
{
    return kind == SDE_INT64_VARIABLE || kind == SDE_INT32_VARIABLE ||
           kind == SDE_DOUBLE_VARIABLE || kind == SDE_FLOAT_VARIABLE;
}

/* The kernel reads the new mask before it refuses the unknown request. */
static bool is_readable(const void *address)
{
    return SYSCALL(rt_sigprocmask, -1, (uintptr_t)address & ~(uintptr_t)7, NULL, 8) != -EFAULT;
}

/* The kind is read once, within the visit: the event may be published anew at any moment. */
bool sde_read_with_care(struct sde_event *event, bool may_call, int64_t *value)
{
    sde_visitor_enter();
    enum sde_kind kind = event->kind;
    bool is_safe = kind != SDE_STOPPED && event->definition.type != SDE_POINTER &&
                   (is_variable(kind) ? is_readable(event->definition.address)
                                      : may_call || kind == SDE_CREATED);
    bool has_value = is_safe && value_as(kind, event, value);
    sde_visitor_leave();
    if (is_safe)
        event->is_wanted = true;
    return has_value;
}

int sde_add(struct sde_event *event, int64_t amount, void *pc)
{
    if (event->definition.kind != SDE_CREATED)
        return -EINVAL;
    atomic_fetch_add_explicit(&event->count, amount, memory_order_relaxed);
    if (event->alarms)
        sde_alarms_ring(event, pc);
    return 0;
}

int sde_zero(struct sde_event *event)
{
    if (event->definition.kind != SDE_CREATED)
        return -EINVAL;
    event->count = 0;
    return 0;
}
