/* The registry as a source of counts: sde:::LIB::NAME. */
#include "runtime/counters/source.h"

#include "runtime/counters/sde/alarms.h"
#include "runtime/counters/sde/readers.h"
#include "runtime/counters/sde/value.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct slot {
    struct sde_event *event;
    int64_t start; /* 0 if it had no value then */
    enum sde_type start_type;
    struct sde_starts starts; /* of a group */
    struct sde_alarm *alarm;
};

struct part {
    struct sde_reader *reader;
    size_t count;
    struct slot slots[];
};

extern const struct counter_source sde_source;

static void describe(struct sde_event *record, struct counter_event *event)
{
    static const enum counter_value values[] = {[SDE_INTEGER] = COUNTER_INTEGER,
                                                [SDE_REAL] = COUNTER_DOUBLE_BITS,
                                                [SDE_POINTER] = COUNTER_POINTER};
    struct sde_info info = sde_info(record);

    *event = (struct counter_event){.unit = "",
                                    .label = COUNTER_PROGRAM,
                                    .value = values[info.type],
                                    .is_instant = info.is_instant,
                                    .can_notify = record->kind == SDE_CREATED,
                                    .source = &sde_source,
                                    .code = {(uintptr_t)record}};
    snprintf(event->name, sizeof event->name, SDE_PREFIX "%s", info.name);
    snprintf(event->meaning, sizeof event->meaning, "%s",
             info.was_published ? info.description : "no library has published it yet");
}

/* What follows the prefix, or NULL. */
static const char *after_prefix(const char *name)
{
    const char *colons = strstr(name, ":::");
    char first[16] = "";

    if (!colons || (size_t)(colons - name) >= sizeof first)
        return NULL;
    memcpy(first, name, (size_t)(colons - name));
    return counter_names_match(first, "sde") ? colons + strlen(":::") : NULL;
}

/* The exact spelling wins, as two events may differ only in case. */
static struct sde_event *record_for(const char *name)
{
    struct sde_event *record = sde_find(name);

    if (record && record->was_published)
        return record;
    for (record = sde_next(NULL); record; record = sde_next(record))
        if (record->was_published && counter_names_match(record->name, name))
            return record;
    return sde_intern(name);
}

static int find(const char *name, struct counter_event *event, struct counter_problem *problem)
{
    const char *rest = after_prefix(name);

    if (!rest || !sde_is_name(rest))
        return -ENOENT;
    struct sde_event *record = record_for(rest);
    if (!record)
        return counter_fail_for_memory(problem);
    describe(record, event);
    return 0;
}

static int list(counter_visitor *visitor, void *context)
{
    int result = 0;

    for (struct sde_event *record = sde_next(NULL); record && !result; record = sde_next(record)) {
        struct counter_event event;

        if (!record->is_published)
            continue;
        describe(record, &event);
        result = visitor(&event, NULL, context);
    }
    return result;
}

static void close_part(void *opened)
{
    struct part *part = opened;

    for (size_t i = 0; i < part->count; i++) {
        free(part->slots[i].starts.members);
        if (part->slots[i].alarm)
            sde_alarm_release(part->slots[i].alarm);
    }
    if (part->reader)
        sde_reader_release(part->reader);
    free(part);
}

static int open_part(const struct counter_request *request, void **opened,
                     struct counter_problem *problem)
{
    struct part *part = sde_allocate(sizeof *part + request->count * sizeof *part->slots);

    if (!part)
        return counter_fail_for_memory(problem);
    part->count = request->count;
    part->reader = sde_reader_claim();
    bool is_whole = part->reader != NULL;
    for (size_t i = 0; i < part->count && is_whole; i++) {
        struct slot *slot = &part->slots[i];

        slot->event = (struct sde_event *)(uintptr_t)request->events[i].code[0];
        slot->event->is_wanted = true;
        if (request->thresholds[i]) {
            slot->alarm = sde_alarm_claim(slot->event, request->set);
            is_whole = slot->alarm != NULL;
        }
    }
    if (!is_whole) {
        close_part(part);
        return counter_fail_for_memory(problem);
    }
    *opened = part;
    return 0;
}

/* False without memory. */
static bool rebase(struct slot *slot)
{
    slot->starts.count = 0;
    if (slot->event->definition.kind == SDE_GROUP)
        return sde_note_starts(slot->event, &slot->starts);
    slot->start_type = slot->event->definition.type;
    if (slot->start_type == SDE_POINTER || slot->event->definition.is_instant ||
        !sde_value(slot->event, &slot->start))
        slot->start = 0;
    return true;
}

static int reset(void *opened)
{
    struct part *part = opened;
    unsigned turn = sde_reader_enter(part->reader);
    bool is_whole = true;

    for (size_t i = 0; i < part->count; i++) {
        struct sde_event *event = part->slots[i].event;

        if (event->kind == SDE_STORE && event->definition.restart)
            event->definition.restart(event->definition.address);
        is_whole &= rebase(&part->slots[i]);
    }
    sde_reader_leave(part->reader, turn);
    return is_whole ? 0 : -ENOMEM;
}

static void set_alarms(struct part *part, bool is_on)
{
    for (size_t i = 0; i < part->count; i++)
        if (part->slots[i].alarm)
            sde_alarm_switch(part->slots[i].alarm, is_on);
}

static int start(void *opened, struct counter_problem *problem)
{
    if (reset(opened) != 0)
        return counter_fail_for_memory(problem);
    set_alarms(opened, true);
    return 0;
}

static void stop(void *opened)
{
    set_alarms(opened, false);
}

__attribute__((noinline)) static int64_t read_any(const struct slot *slot)
{
    const struct sde_definition *definition = &slot->event->definition;
    int64_t value;

    if (definition->kind == SDE_GROUP)
        return sde_group_value(slot->event, &slot->starts, &value) ? value : -1;
    if (!sde_value(slot->event, &value))
        return -1;
    if (definition->is_instant || definition->type != slot->start_type)
        return value;
    return sde_difference(definition->type, value, slot->start);
}

static inline bool read_plain(const struct slot *slot, int64_t *value)
{
    if (!sde_plain_value(slot->event, value))
        return false;
    if (!slot->event->definition.is_instant && slot->start_type == SDE_INTEGER)
        *value = sde_difference(SDE_INTEGER, *value, slot->start);
    return true;
}

static inline int64_t read_slot(const struct slot *slot)
{
    int64_t value;

    return read_plain(slot, &value) ? value : read_any(slot);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature of all sources */
static int read_part(void *opened, int64_t *values, uint64_t *scaled)
{
    struct part *part = opened;
    unsigned turn = sde_reader_enter(part->reader);

    (void)scaled;
    for (size_t i = 0, count = part->count; i < count; i++)
        values[i] = read_slot(&part->slots[i]);
    sde_reader_leave(part->reader, turn);
    return 0;
}

static int peek(void *opened, size_t index, int64_t *value)
{
    struct part *part = opened;
    const struct slot *slot = &part->slots[index];
    bool has_value = true;

    sde_visitor_enter(); /* the caller may be another thread than the reader's */
    /* Who arms a created counter has not agreed to callbacks, should one take its place. */
    if (slot->alarm)
        has_value = read_plain(slot, value);
    else
        *value = slot->event->definition.type == SDE_INTEGER ? read_slot(slot) : 0;
    sde_visitor_leave();
    return has_value ? 0 : -ENODATA;
}

/* Stores into the writable events, and passes over the others. */
static int write_part(void *opened, const int64_t *values)
{
    struct part *part = opened;
    unsigned turn = sde_reader_enter(part->reader);

    for (size_t i = 0; i < part->count; i++)
        sde_store(part->slots[i].event, values[i]);
    sde_reader_leave(part->reader, turn);
    return 0;
}

const struct counter_source sde_source = {
    .label = COUNTER_PROGRAM,
    .find = find,
    .list = list,
    .open = open_part,
    .close = close_part,
    .start = start,
    .stop = stop,
    .read = read_part,
    .peek = peek,
    .reset = reset,
    .write = write_part,
};
