#include "runtime/counting/counting.h"

#include "runtime/counting/claim.h"
#include "runtime/counting/published.h"
#include "runtime/counting/thread_sets.h"
#include "runtime/regions/node.h"

#include <errno.h>
#include <string.h>

enum { TICKS_PER_UPDATE = 4 };

/* Never freed: later threads use it again. */
struct thread_counts {
    struct thread_counts *next;
    _Atomic bool is_taken, is_busy;
    struct thread_sets sets;
    struct raw_counts *record; /* NULL while no thread is counted */
};

static struct thread_counts *_Atomic all_counts;
static struct raw_counts *_Atomic process_record; /* the first thread's */
static _Atomic bool is_process_record_busy;

_Static_assert(RAW_MOST_EVENTS * sizeof(struct raw_count) <= REGION_METER_VALUES * sizeof(int64_t),
               "the meter's values hold a count for each event");

static struct raw_counts *append_record(struct thread *thread, uint32_t region)
{
    struct track *track = &thread->call_track;
    size_t size = sizeof(struct raw_counts) + recording.run->event_count * sizeof(struct raw_count);

    if (!track_enter(track))
        return NULL;
    struct raw_counts *record = track_append(track, RAW_COUNTS, size, 0);
    if (record) {
        record->region = region;
        lane_commit(&track->lane);
    }
    track_leave(track);
    return record;
}

/* After a failed read the last value stands, and is not final. */
static void update_count(struct raw_count *count, struct raw_count now, bool is_final)
{
    if (now.flags & RAW_COUNT_KNOWN)
        *count = (struct raw_count){now.value, now.flags | (is_final ? RAW_COUNT_FINAL : 0), 0};
    else
        *count =
            (struct raw_count){count->value, count->flags & ~(uint32_t)RAW_COUNT_FINAL, now.error};
}

enum moment { WHILE_RUNNING, AT_THREAD_END, AT_IMAGE_END };

static void update_process(const struct raw_count *now, enum moment moment)
{
    struct raw_counts *record = process_record;

    if (!record ||
        !claim(&is_process_record_busy, moment == AT_IMAGE_END ? CLAIM_PATIENTLY : CLAIM_AT_ONCE))
        return;
    bool is_final = moment == AT_IMAGE_END || recording.image->stream.header->ending;
    for (uint32_t i = 0; i < recording.run->event_count; i++)
        if (recording.run->events[i].is_process_wide && (now[i].flags & RAW_COUNT_KNOWN))
            update_count(&record->counts[i], now[i], is_final);
    is_process_record_busy = false;
}

/* The caller has claimed `counts`. Once the image is ending, any value is as good as final. */
static void update(struct thread_counts *counts, enum moment moment)
{
    struct raw_count now[RAW_MOST_EVENTS];
    bool is_final = moment != WHILE_RUNNING || recording.image->stream.header->ending;

    if (!counts->record)
        return;
    thread_sets_read(&counts->sets, now);
    for (uint32_t i = 0; i < recording.run->event_count; i++)
        if (!recording.run->events[i].is_process_wide)
            update_count(&counts->record->counts[i], now[i], is_final);
    update_process(now, moment);
}

static void read_for_region(const struct region_meter *meter, int64_t *values)
{
    struct thread *thread = recorded_thread();
    struct thread_counts *counts = thread ? thread->counts : NULL;
    struct raw_count now[RAW_MOST_EVENTS];
    size_t size = meter->count * sizeof *values;

    memset(now, 0, size);
    if (counts && claim(&counts->is_busy, CLAIM_PATIENTLY)) {
        thread_sets_read(&counts->sets, now);
        counts->is_busy = false;
    }
    for (uint32_t i = 0; thread && i < recording.run->event_count; i++)
        if (recording.run->events[i].source == RAW_EVENT_PROGRAM)
            now[i] = published_read(i);
    memcpy(values, now, size);
}

static void add_change(struct raw_count *sum, struct raw_count start, struct raw_count end)
{
    if (!(start.flags & end.flags & RAW_COUNT_KNOWN)) {
        sum->flags |= RAW_COUNT_BROKEN;
        sum->error = end.error ? end.error : start.error;
        return;
    }
    if (end.flags & RAW_COUNT_REAL) {
        double real =
            raw_count_real(sum->value) + (raw_count_real(end.value) - raw_count_real(start.value));
        memcpy(&sum->value, &real, sizeof real);
    } else {
        sum->value = (int64_t)((uint64_t)sum->value + (uint64_t)end.value - (uint64_t)start.value);
    }
    sum->flags |= start.flags | end.flags;
}

static void keep_call(struct region *region, const int64_t *starts, const int64_t *ends)
{
    struct thread *thread = recorded_thread();

    if (!thread ||
        (!region->counts && !(region->counts = append_record(thread, region->raw.number))))
        return;
    for (uint32_t i = 0; i < recording.run->event_count; i++) {
        struct raw_count start = {0}, end;
        if (starts)
            memcpy(&start, (const char *)starts + i * sizeof start, sizeof start);
        memcpy(&end, (const char *)ends + i * sizeof end, sizeof end);
        add_change(&region->counts->counts[i], start, end);
    }
}

void counting_init(void)
{
    static struct region_meter meter = {.read = read_for_region, .keep = keep_call};

    published_init();
    if (!recording.run->event_count)
        return;
    thread_sets_init();
    meter.count = recording.run->event_count * (sizeof(struct raw_count) / sizeof(int64_t));
    region_meter_add(&meter);
}

void counting_follow_fork(void)
{
    published_follow_fork();
    process_record = NULL;
    is_process_record_busy = false;
    if (!all_counts)
        return;
    int saved_errno = errno;

    for (struct thread_counts *counts = all_counts; counts; counts = counts->next) {
        if (counts->record) /* otherwise its sets may be half made */
            thread_sets_close(&counts->sets);
        *counts = (struct thread_counts){.next = counts->next};
    }
    errno = saved_errno;
}

static struct thread_counts *take_counts(void)
{
    struct thread_counts *counts = all_counts;

    while (counts && (counts->is_taken || atomic_exchange(&counts->is_taken, true)))
        counts = counts->next;
    if (counts || !(counts = lasting_memory(sizeof *counts)))
        return counts;
    counts->is_taken = true;
    while (!atomic_compare_exchange_weak(&all_counts, &counts->next, counts))
        continue;
    return counts;
}

/* A bare thread cannot call libc, as the sources do; it is reported as not counted. */
void counting_begin(struct thread *thread)
{
    if (!recording.run->event_count || thread->is_bare)
        return;
    struct raw_counts *record = append_record(thread, 0);
    struct thread_counts *counts = record ? take_counts() : NULL;
    if (!counts)
        return;
    int saved_errno = errno;
    thread_sets_open(&counts->sets);
    errno = saved_errno;
    atomic_compare_exchange_strong(&process_record, &(struct raw_counts *){0}, record);
    atomic_thread_fence(memory_order_release);
    counts->record = record;
    thread->counts = counts;
}

void counting_tick(struct thread *thread)
{
    struct thread_counts *counts = thread->counts;

    if (thread->is_bare || thread->sampler.ticks % TICKS_PER_UPDATE != 0)
        return;
    if (!recording.image->stream.header->ending)
        published_tick();
    if (counts && claim(&counts->is_busy, CLAIM_AT_ONCE)) {
        update(counts, WHILE_RUNNING);
        counts->is_busy = false;
    }
}

void counting_end(struct thread *thread)
{
    struct thread_counts *counts = thread->counts;

    thread->counts = NULL;
    if (!counts || !claim(&counts->is_busy, CLAIM_PATIENTLY))
        return;
    int saved_errno = errno;
    update(counts, AT_THREAD_END);
    counts->record = NULL;
    thread_sets_close(&counts->sets);
    errno = saved_errno;
    counts->is_busy = false;
    counts->is_taken = false;
}

void counting_settle(enum raw_ending ending)
{
    published_settle(ending);
    for (struct thread_counts *counts = all_counts; counts; counts = counts->next) {
        if (!counts->record || !claim(&counts->is_busy, CLAIM_PATIENTLY))
            continue;
        update(counts, ending == RAW_NOT_ENDED ? WHILE_RUNNING : AT_IMAGE_END);
        counts->is_busy = false;
    }
}
