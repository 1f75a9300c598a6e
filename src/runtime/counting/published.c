#include "runtime/counting/published.h"

#include "common/base/bulky.h"
#include "runtime/core/recording.h"
#include "runtime/counters/sde/publish.h"
#include "runtime/counters/source.h"
#include "runtime/counting/claim.h"
#include "runtime/regions/node.h"
#include "runtime/trace/trace.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 1024, LONGEST_TEXT = 4096, MOST_IN_A_TICK = 32 };

enum moment {
    IN_A_TICK, /* which may come after the last value, and then leaves that alone */
    WHILE_RUNNING,
    AT_THE_END,
};

struct entry {
    struct entry *next, *next_in_bucket;
    struct sde_event *event;
    const char *asked_name; /* as -e spelled it, or NULL */
    _Atomic bool is_busy;
    struct raw_published *record; /* NULL in the child of a fork, until it is needed */
    const char *description;      /* the one in the record */
};

static struct entry *_Atomic entries;
BULKY static struct entry *_Atomic buckets[BUCKETS];
static struct sde_event *_Atomic asked[RAW_MOST_EVENTS];
static _Atomic bool has_called_back;

static struct entry *_Atomic *bucket_of(const struct sde_event *event)
{
    return &buckets[(uintptr_t)event * 0x9e3779b97f4a7c15ULL >> 54];
}

static struct entry *entry_of(const struct sde_event *event)
{
    struct entry *entry = *bucket_of(event);

    while (entry && entry->event != event)
        entry = entry->next_in_bucket;
    return entry;
}

static void write_record(struct entry *entry, const struct sde_info *info)
{
    const char *name = entry->asked_name ? entry->asked_name + strlen(SDE_PREFIX) : info->name;
    size_t name_length = strnlen(name, LONGEST_TEXT);
    size_t meaning_length = strnlen(info->description, LONGEST_TEXT);
    size_t offset = sizeof(struct raw_published) + sizeof SDE_PREFIX + name_length;
    size_t size = raw_record_size(offset + meaning_length + 1);
    struct raw_chunk *chunk = stream_claim(&recording.image->stream, RAW_CHUNK_DEFINITIONS, size);

    if (!chunk) {
        if (!entry->record)
            stream_drop(&recording.image->stream, RAW_DROP_TOTALS, 1);
        return;
    }
    struct raw_published *record = (void *)(chunk + 1);
    record->head = (struct raw_record){.type = RAW_PUBLISHED, .size = (uint32_t)size};
    record->meaning_offset = (uint32_t)offset;
    memcpy(stpcpy(record->name, SDE_PREFIX), name, name_length);
    memcpy((char *)record + offset, info->description, meaning_length);
    if (entry->record)
        record->count = entry->record->count;
    atomic_store_explicit(&chunk->used, (uint32_t)(sizeof *chunk + size), memory_order_release);
    entry->record = record;
    entry->description = info->description;
}

static uint32_t flags_of(const struct sde_info *info)
{
    return RAW_COUNT_KNOWN | (info->type == SDE_REAL ? RAW_COUNT_REAL : 0) |
           (info->is_instant ? RAW_COUNT_LEVEL : 0);
}

/* Without a value, the one in the record stands, and is no longer final. */
static void store(struct entry *entry, const int64_t *value, enum moment moment)
{
    struct sde_info info = sde_info(entry->event);
    bool is_final = moment == AT_THE_END;

    if (!is_recording() ||
        !claim(&entry->is_busy, moment == IN_A_TICK ? CLAIM_AT_ONCE : CLAIM_PATIENTLY))
        return;
    if (!entry->record || entry->description != info.description)
        write_record(entry, &info);
    if (moment == IN_A_TICK && entry->record && (entry->record->count.flags & RAW_COUNT_FINAL)) {
        entry->is_busy = false;
        return;
    }
    if (entry->record && value)
        entry->record->count =
            (struct raw_count){*value, flags_of(&info) | (is_final ? RAW_COUNT_FINAL : 0), 0};
    else if (entry->record)
        entry->record->count.flags &= ~(uint32_t)RAW_COUNT_FINAL;
    if (entry->record && value)
        trace_counter(entry->record->name, TRACE_UNIT_NONE,
                      info.type == SDE_REAL ? raw_count_real(*value) : (double)*value);
    entry->is_busy = false;
}

/* A library may have freed a variable without withdrawing it. */
static void refresh(struct entry *entry, bool may_call, enum moment moment)
{
    int64_t value;

    if (sde_info(entry->event).is_published && sde_read_with_care(entry->event, may_call, &value))
        store(entry, &value, moment);
}

/* Registered anew for each event, so it runs before the destructors of what its library had made
 * by then. */
static void call_back_at_exit(void)
{
    int saved_errno = errno;

    if (is_recording() && !atomic_exchange(&has_called_back, true))
        for (struct entry *entry = entries; entry; entry = entry->next)
            refresh(entry, true, AT_THE_END);
    errno = saved_errno;
}

static struct entry *add_entry(struct sde_event *event, const char *name)
{
    const struct raw_run *run = recording.run;
    struct entry *entry = lasting_memory(sizeof *entry);
    int saved_errno = errno;

    if (!entry)
        return NULL;
    entry->event = event;
    for (uint32_t i = 0; i < run->event_count; i++)
        if (run->events[i].source == RAW_EVENT_PROGRAM &&
            counter_names_match(run->events[i].name + strlen(SDE_PREFIX), name) &&
            atomic_compare_exchange_strong(&asked[i], &(struct sde_event *){0}, event))
            entry->asked_name = run->events[i].name;
    while (!atomic_compare_exchange_weak(bucket_of(event), &entry->next_in_bucket, entry))
        continue;
    while (!atomic_compare_exchange_weak(&entries, &entry->next, entry))
        continue;
    atexit(call_back_at_exit);
    errno = saved_errno;
    return entry;
}

static void on_published(struct sde_event *event)
{
    struct sde_info info = sde_info(event);
    struct entry *entry = entry_of(event);

    if (!is_recording() || info.type == SDE_POINTER || sde_definition(event)->kind == SDE_ABSENT)
        return;
    if (entry || (entry = add_entry(event, info.name)))
        store(entry, NULL, WHILE_RUNNING);
}

static void on_leaving(struct sde_event *event, int64_t value)
{
    struct entry *entry = entry_of(event);

    if (entry)
        store(entry, &value, AT_THE_END);
}

void published_init(void)
{
    static const struct sde_observer observer = {on_published, on_leaving};

    sde_observe(&observer);
}

void published_follow_fork(void)
{
    for (struct entry *entry = entries; entry; entry = entry->next) {
        entry->record = NULL;
        entry->is_busy = false;
    }
}

/* Many events take turns, so that a tick stays short. */
void published_tick(void)
{
    static struct entry *_Atomic next;
    struct entry *entry = next ? next : entries;

    for (int i = 0; entry && i < MOST_IN_A_TICK && !has_called_back; i++, entry = entry->next)
        refresh(entry, false, IN_A_TICK);
    next = entry;
}

/* A child that only starts another program has nothing of its own to say. */
void published_settle(enum raw_ending ending)
{
    for (struct entry *entry = entries; entry; entry = entry->next)
        if (entry->record || ending == RAW_ENDED_BY_EXIT)
            refresh(entry, false, ending == RAW_NOT_ENDED ? WHILE_RUNNING : AT_THE_END);
}

struct raw_count published_read(uint32_t index)
{
    struct sde_event *event = asked[index];
    struct raw_count count = {.flags = RAW_COUNT_KNOWN};

    if (!event)
        return count;
    struct sde_info info = sde_info(event);
    struct entry *entry = entry_of(event);
    if (entry && !entry->record) /* inherited through a fork */
        store(entry, NULL, WHILE_RUNNING);
    count.flags = info.type != SDE_POINTER && sde_read(event, &count.value) ? flags_of(&info) : 0;
    return count;
}
