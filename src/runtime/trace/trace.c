#include "runtime/trace/trace.h"

#include "runtime/core/thread.h"
#include "runtime/core/ticks.h"
#include "runtime/trace/writer.h"

/* Returns the event's moment, or 0 if it was not written. */
static uint64_t write_now(enum raw_trace_kind kind, unsigned detail, const char *name,
                          uint64_t value)
{
    if (!is_tracing())
        return 0;
    struct raw_trace_event event = {
        .kind = kind, .detail = (uint16_t)detail, .time = region_ticks(), .value = value};
    return trace_write(event, name) ? event.time : 0;
}

static const char *or_empty(const char *name)
{
    return name ? name : "";
}

uint64_t trace_begin(enum trace_category category, const char *name)
{
    return write_now(RAW_TRACE_BEGIN, category, or_empty(name), 0);
}

void trace_end(uint64_t begun, uint64_t bytes)
{
    if (begun && bytes)
        trace_write((struct raw_trace_event){.kind = RAW_TRACE_BYTES, .value = bytes}, NULL);
    if (begun)
        write_now(RAW_TRACE_END, 0, NULL, begun);
}

void trace_slice(enum trace_category category, const char *name, uint64_t start, uint64_t end)
{
    trace_write(
        (struct raw_trace_event){
            .kind = RAW_TRACE_SLICE, .detail = category, .time = end, .value = start},
        or_empty(name));
}

void trace_instant(enum trace_category category, const char *name)
{
    write_now(RAW_TRACE_INSTANT, category, or_empty(name), 0);
}

void trace_range_start(enum trace_category category, const char *name, uint64_t id)
{
    write_now(RAW_TRACE_RANGE_START, category, or_empty(name), id);
}

void trace_range_stop(uint64_t id)
{
    write_now(RAW_TRACE_RANGE_STOP, 0, NULL, id);
}

void trace_counter(const char *name, enum trace_unit unit, double value)
{
    write_now(RAW_TRACE_COUNTER, unit, or_empty(name), raw_trace_bits(value));
}

void trace_message(const struct raw_message *message)
{
    struct thread *thread = recorded_thread();

    if (!thread || !is_tracing() || recording.image->trace.is_full ||
        !track_enter(&thread->call_track))
        return;
    struct raw_message *record = track_append(&thread->call_track, RAW_MESSAGE, sizeof *record, 0);
    if (record) {
        struct raw_record head = record->head;
        *record = *message;
        record->head = head;
        record->number = atomic_fetch_add(&recording.image->trace.message_count, 1);
        lane_commit(&thread->call_track.lane);
        trace_write((struct raw_trace_event){.kind = RAW_TRACE_MESSAGE, .value = record->number},
                    NULL);
    }
    track_leave(&thread->call_track);
}
