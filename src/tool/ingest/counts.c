#include "tool/ingest/counts.h"

#include "common/base/alloc.h"
#include "common/base/exact_errors.h"
#include "tool/ingest/state.h"

#include <errno.h>
#include <math.h>
#include <string.h>

_Static_assert((int)RAW_EVENT_KERNEL == EVENT_KERNEL && (int)RAW_EVENT_HARDWARE == EVENT_HARDWARE &&
                   (int)RAW_EVENT_EXACT == EVENT_EXACT && (int)RAW_EVENT_PROGRAM == EVENT_PROGRAM &&
                   (int)RAW_EVENT_ESTIMATE == EVENT_ESTIMATE,
               "the sources of events");

#define TEXT_OF(profile, field) arena_copy(&(profile)->text, field, strnlen(field, sizeof(field)))

void counts_begin(struct ingest *ingest)
{
    struct profile *profile = ingest->profile;
    struct counts *counts = &ingest->counts;

    for (; counts->asked < ingest->run->event_count && counts->asked < RAW_MOST_EVENTS;
         counts->asked++) {
        const struct raw_event *raw = &ingest->run->events[counts->asked];
        struct event event = {
            .name = TEXT_OF(profile, raw->name),
            .unit = TEXT_OF(profile, raw->unit),
            .meaning = TEXT_OF(profile, raw->meaning),
            .source = raw->source <= RAW_EVENT_ESTIMATE ? raw->source : EVENT_ESTIMATE,
            .is_process_wide = raw->is_process_wide != 0,
            .is_level = raw->is_level != 0,
        };
        bytes_map_intern(&counts->event_numbers, event.name, strlen(event.name), counts->asked);
        VEC_PUSH(&profile->events, event);
    }
}

void counts_read(struct ingest *ingest, uint32_t thread, const struct raw_counts *raw)
{
    size_t held = (raw->head.size - sizeof *raw) / sizeof *raw->counts;

    for (uint32_t i = 0; i < held && i < ingest->counts.asked; i++) {
        bool is_of_process = !raw->region && ingest->profile->events.items[i].is_process_wide;
        if (!is_of_process || (raw->counts[i].flags & RAW_COUNT_KNOWN))
            VEC_PUSH(&ingest->counts.read, (struct stream_count){is_of_process ? NONE : thread,
                                                                 raw->region, i, raw->counts[i]});
    }
}

void counts_read_published(struct ingest *ingest, const struct raw_published *raw)
{
    struct profile *profile = ingest->profile;
    const char *meaning = (const char *)raw + raw->meaning_offset;
    uint32_t index = bytes_map_intern(&ingest->counts.event_numbers, raw->name, strlen(raw->name),
                                      (uint32_t)profile->events.count);

    if (index == profile->events.count)
        VEC_PUSH(&profile->events, (struct event){.name = arena_string(&profile->text, raw->name),
                                                  .unit = "",
                                                  .meaning = "",
                                                  .source = EVENT_PROGRAM,
                                                  .is_process_wide = true});
    struct event *event = &profile->events.items[index];
    event->is_level = raw->count.flags & RAW_COUNT_LEVEL;
    if (*meaning && strcmp(meaning, event->meaning) != 0)
        event->meaning = arena_string(&profile->text, meaning);
    VEC_PUSH(&ingest->counts.read, (struct stream_count){NONE, 0, index, raw->count});
}

static void take_value(struct count *count, struct event *event, const struct raw_count *raw)
{
    if (!(raw->flags & RAW_COUNT_KNOWN))
        return;
    count->flags = raw->flags & RAW_COUNT_SCALED ? COUNT_SCALED : 0;
    if ((raw->flags & RAW_COUNT_BROKEN) || (count->path == NONE && !(raw->flags & RAW_COUNT_FINAL)))
        count->flags |= COUNT_INCOMPLETE;
    if (raw->flags & RAW_COUNT_REAL) {
        event->is_real = true;
        memcpy(&count->real, &raw->value, sizeof count->real);
    } else {
        count->whole = raw->value;
        count->real = (double)raw->value;
    }
    if (!isfinite(count->real)) {
        count->real = 0;
        count->flags = COUNT_MISSING;
    }
}

/* The counts of one image. A place is a thread, a timer, or the process. */
struct image_counts {
    struct profile *profile;
    struct map threads, timers; /* from a place and an event to a count */
};

static struct count *count_at(struct image_counts *image, uint32_t thread, uint32_t timer,
                              uint32_t event)
{
    struct profile *profile = image->profile;
    uint32_t fresh = (uint32_t)profile->counts.count;
    uint32_t index = timer == NONE ? map_intern(&image->threads, map_pair(thread, event), fresh)
                                   : map_intern(&image->timers, map_pair(timer, event), fresh);

    if (index == fresh)
        VEC_PUSH(&profile->counts,
                 (struct count){
                     .event = event,
                     .process = (uint32_t)profile->processes.count - 1,
                     .thread = thread,
                     .path = timer == NONE ? NONE : profile->region_timers.items[timer].path,
                     .flags = COUNT_MISSING,
                 });
    return &profile->counts.items[index];
}

/* A region is counted as each call ends, so calls that never did are lacking. */
static void complete_timer(struct image_counts *image, uint32_t index, uint32_t event)
{
    const struct region_timer *timer = &image->profile->region_timers.items[index];
    struct count *count = count_at(image, timer->thread, index, event);

    if (timer->open_calls || timer->unended_calls)
        count->flags |= COUNT_INCOMPLETE;
}

/* Whether the event is software-defined, and no library of this process published it. */
static bool is_foreign(const struct image_counts *image, uint32_t event)
{
    return image->profile->events.items[event].source == EVENT_PROGRAM &&
           map_find(&image->threads, map_pair(NONE, event)) == NONE;
}

void counts_finish_image(struct ingest *ingest, size_t first_timer)
{
    struct profile *profile = ingest->profile;
    struct counts *counts = &ingest->counts;
    struct image_counts image = {.profile = profile};

    VEC_EACH(read, &counts->read) {
        counts->error = counts->error ? counts->error : read->raw.error;
        if (!read->region)
            take_value(count_at(&image, read->thread, NONE, read->event),
                       &profile->events.items[read->event], &read->raw);
    }
    VEC_EACH(read, &counts->read) {
        uint32_t timer = map_find(&ingest->regions.numbers, map_pair(read->thread, read->region));
        if (read->region && timer != NONE && !is_foreign(&image, read->event))
            take_value(count_at(&image, read->thread, timer, read->event),
                       &profile->events.items[read->event], &read->raw);
    }
    for (uint32_t event = 0; event < counts->asked; event++) {
        const struct event *asked = &profile->events.items[event];
        if (is_foreign(&image, event))
            continue;
        if (asked->is_process_wide)
            count_at(&image, NONE, NONE, event);
        for (uint32_t i = VEC_LAST(&ingest->images)->first_thread;
             !asked->is_process_wide && i < profile->threads.count; i++)
            count_at(&image, i, NONE, event);
        for (size_t i = first_timer; i < profile->region_timers.count; i++)
            complete_timer(&image, (uint32_t)i, event);
    }
    counts->read.count = 0;
    map_free(&image.threads);
    map_free(&image.timers);
}

static const char *cause_of(int error)
{
    switch (error) {
    case 0:
        return "a process was killed, outlived the run or was not recorded, or a region never "
               "ended";
    case ENOMEM:
        return "sonde left the program the locked memory that more threads would need; raise "
               "'ulimit -l'";
    case EAGAIN:
        return "a thread was still running at the end, and only it could read its counters";
    default:
        return exact_error_cause(error) ?: strerror(error);
    }
}

static void add_notes(struct ingest *ingest)
{
    struct profile *profile = ingest->profile;
    uint32_t flags = 0;

    VEC_EACH(count, &profile->counts)
        flags |= count->flags;
    if (flags & (COUNT_MISSING | COUNT_INCOMPLETE))
        profile_add_note(profile, "incomplete_counts", "Some counts are lacking or incomplete: %s.",
                         cause_of(ingest->counts.error));
    if (flags & COUNT_SCALED)
        profile_add_note(profile, "scaled_counts",
                         "Scaled events took turns on the CPU's counters, so their values are "
                         "extrapolated; count fewer at once for exact ones.");
}

void counts_end(struct ingest *ingest)
{
    struct profile *profile = ingest->profile;
    bool lacks_threads = ingest->run->miss_count || ingest->damaged_streams ||
                         ingest->drops[RAW_DROP_NO_MEMORY] || ingest->drops[RAW_DROP_TOTALS];
    if (ingest->counts.asked && ingest_note_unseen_children(ingest))
        lacks_threads = true;
    bool *has_count = alloc_array(profile->events.count, sizeof *has_count);

    VEC_EACH(count, &profile->counts)
        has_count[count->event] = true;
    add_notes(ingest);
    for (uint32_t i = 0; i < ingest->counts.asked; i++) {
        const struct event *event = &profile->events.items[i];
        if (!has_count[i] || (lacks_threads && !event->is_process_wide))
            VEC_PUSH(&profile->counts, (struct count){i, NONE, NONE, NONE, COUNT_MISSING, 0, 0});
        if (!has_count[i] && event->source == EVENT_PROGRAM)
            profile_add_note(profile, "unpublished_event",
                             "No library published '%s'; see 'sonde events --library FILE'.",
                             event->name);
    }
    free(has_count);
    bytes_map_free(&ingest->counts.event_numbers);
    VEC_FREE(&ingest->counts.read);
}
