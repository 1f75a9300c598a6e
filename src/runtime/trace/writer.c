#include "runtime/trace/writer.h"

#include "common/base/hash.h"
#include "runtime/core/clock.h"
#include "runtime/core/thread.h"
#include "runtime/core/ticks.h"
#include "runtime/trace/trace.h"

#include <string.h>

enum {
    FIRST_CHUNK_BYTES = 512,
    USUAL_CHUNK_BYTES = 64 * 1024,
    NAME_MOST = 1024,
    NAME_PROBES = 4,
    EVENT_WORDS = sizeof(struct raw_trace_event) / sizeof(uint64_t),
};

static void note_full(void)
{
    if (!recording.image->trace.is_full)
        recording.image->stream.header->trace_full_ns = clock_now();
    recording.image->trace.is_full = true;
}

/* The last quarter of the stream is kept for totals and samples. The trace ends for good at its
 * first refusal, so that it has no gaps. */
bool trace_has_room(size_t bytes)
{
    if (!stream_has_room(&recording.image->stream, bytes, 6))
        note_full();
    return !recording.image->trace.is_full;
}

static struct raw_chunk *claim(enum raw_chunk_kind kind, size_t bytes)
{
    struct stream *stream = &recording.image->stream;
    struct raw_chunk *chunk = NULL;

    if (trace_has_room(bytes))
        chunk = kind == RAW_CHUNK_TRACE ? stream_claim_passing(stream, kind, bytes)
                                        : stream_claim(stream, kind, bytes);
    if (!chunk)
        note_full();
    return chunk;
}

static const struct raw_trace_name *define_name(const char *text, size_t length)
{
    size_t size = raw_record_size(sizeof(struct raw_trace_name) + length + 1);
    struct raw_chunk *chunk = claim(RAW_CHUNK_DEFINITIONS, size);

    if (!chunk)
        return NULL;
    struct raw_trace_name *name = (void *)(chunk + 1);
    name->head = (struct raw_record){.type = RAW_TRACE_NAME, .size = (uint32_t)size};
    name->number = atomic_fetch_add(&recording.image->trace.name_count, 1) + 1;
    memcpy(name->text, text, length);
    atomic_store_explicit(&chunk->used, sizeof *chunk + size, memory_order_release);
    return name;
}

/* 0 if there is no room. A name that has lost its slot is defined again, which does no harm. */
static uint32_t number_of(const char *text)
{
    size_t length = strnlen(text, NAME_MOST);
    uint64_t hash = hash_bytes(text, length);
    const struct raw_trace_name *_Atomic *slot = NULL;
    const struct raw_trace_name *name;

    for (unsigned i = 0; i < NAME_PROBES; i++) {
        slot = &recording.image->trace.names[(hash + i) % TRACE_NAME_SLOTS];
        if (!(name = *slot))
            break;
        if (strnlen(name->text, NAME_MOST) == length && memcmp(name->text, text, length) == 0)
            return name->number;
    }
    if (!(name = define_name(text, length)))
        return 0;
    *slot = name;
    return name->number;
}

static bool start_chunk(struct trace_writer *writer, uint32_t owner)
{
    size_t size = writer->chunk ? 2 * writer->chunk->size : FIRST_CHUNK_BYTES;

    size = size < USUAL_CHUNK_BYTES ? size : USUAL_CHUNK_BYTES;
    struct raw_chunk *chunk = claim(RAW_CHUNK_TRACE, size - sizeof *chunk);
    if (!chunk)
        return false;
    if (writer->chunk)
        stream_release(&recording.image->stream, writer->chunk);
    struct raw_trace *record = (void *)(chunk + 1);
    record->head.type = RAW_TRACE;
    record->thread = writer->owner = owner;
    writer->chunk = chunk;
    writer->next = record->words;
    writer->limit = (uint64_t *)((char *)chunk + chunk->size);
    ticks_mark();
    return true;
}

static void put(struct trace_writer *writer, struct raw_trace_event event)
{
    *(struct raw_trace_event *)writer->next = event;
    writer->last_time = event.time;
    trace_commit(writer, writer->next + EVENT_WORDS);
}

static bool append(struct trace_writer *writer, uint32_t owner, struct raw_trace_event event)
{
    if (writer->limit - writer->next < 2L * EVENT_WORDS && !start_chunk(writer, owner))
        return false;
    if (writer->owner != owner) {
        put(writer, (struct raw_trace_event){.kind = RAW_TRACE_OWNER, .name = owner});
        writer->owner = owner;
    }
    put(writer, event);
    return true;
}

/* These add to an event that is counted by itself, or are mere readings of a track. */
static bool is_part(enum raw_trace_kind kind)
{
    return kind == RAW_TRACE_END || kind == RAW_TRACE_RANGE_STOP || kind == RAW_TRACE_BYTES ||
           kind == RAW_TRACE_MESSAGE || kind == RAW_TRACE_COUNTER;
}

bool trace_write(struct raw_trace_event event, const char *name)
{
    struct thread *thread = recorded_thread();
    bool is_written = false;

    if (!thread || !is_tracing())
        return false;
    struct trace_writer *writer = &thread->trace;
    if (trace_enter(writer)) {
        if (name)
            event.name = number_of(name);
        is_written = (!name || event.name) && append(writer, thread->number, event);
        trace_leave(writer);
    }
    if (!is_written && !is_part(event.kind))
        stream_drop(&recording.image->stream, RAW_DROP_TRACE, 1);
    return is_written;
}
