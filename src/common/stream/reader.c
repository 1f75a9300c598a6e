#include "common/stream/reader.h"

#include "common/base/alloc.h"
#include "common/stream/count_record.h"
#include "common/stream/exact_record.h"
#include "common/stream/heap_record.h"
#include "common/stream/mpi_record.h"
#include "common/stream/openmp_record.h"
#include "common/stream/region_record.h"
#include "common/stream/trace_record.h"
#include "common/stream/wait_record.h"

#include <string.h>

struct reader {
    struct stream_index *index;
    const struct stream_visitor *visitor;
    raw_frame *frames;
};

static const size_t least_sizes[RAW_TYPES] = {
    [RAW_OBJECT] = sizeof(struct raw_object),
    [RAW_TRACE] = sizeof(struct raw_trace),
    [RAW_TRACE_NAME] = sizeof(struct raw_trace_name),
    [RAW_MESSAGE] = sizeof(struct raw_message),
    [RAW_WAIT] = sizeof(struct raw_wait),
    [RAW_WAIT_EVENT] = sizeof(struct raw_wait_event),
    [RAW_OWNER] = sizeof(struct raw_owner),
    [RAW_STACK] = sizeof(struct raw_stack),
    [RAW_THREAD] = sizeof(struct raw_thread),
    [RAW_SPAWN] = sizeof(struct raw_spawn),
    [RAW_SAMPLE] = sizeof(struct raw_sample),
    [RAW_REGION] = sizeof(struct raw_region),
    [RAW_SLIP] = sizeof(struct raw_slip),
    [RAW_COUNTS] = sizeof(struct raw_counts),
    [RAW_PUBLISHED] = sizeof(struct raw_published),
    [RAW_COUNTER] = sizeof(struct raw_counter),
    [RAW_HARVEST] = sizeof(struct raw_harvest),
    [RAW_HEAP] = sizeof(struct raw_heap),
    [RAW_HEAP_STACK] = sizeof(struct raw_heap_stack),
    [RAW_HEAP_TOTAL] = sizeof(struct raw_heap_total),
    [RAW_MPI_RANK] = sizeof(struct raw_mpi_rank),
    [RAW_TEAM] = sizeof(struct raw_team),
    [RAW_SHARE] = sizeof(struct raw_share),
    [RAW_MPI_SITE] = sizeof(struct raw_mpi_site),
    [RAW_MPI_TRAFFIC] = sizeof(struct raw_mpi_traffic),
};

static bool is_whole_object(const struct raw_object *object)
{
    return object->build_id_size <= RAW_BUILD_ID_BYTES && object->path_size > 0 &&
           (uint64_t)object->path_size + object->image_size <= object->head.size - sizeof *object &&
           object->bytes[object->path_size - 1] == '\0';
}

/* Whether text that starts at `offset` ends inside the record. */
static bool has_text_at(const struct raw_record *record, size_t offset)
{
    return offset < record->size && memchr((const char *)record + offset, 0, record->size - offset);
}

static bool is_whole_wait(const struct stream_event *event)
{
    const struct raw_wait *wait = (const void *)event->record;

    return event->depth && wait->kind != WAIT_UNWRAPPED && wait->kind < WAIT_KINDS &&
           has_text_at(event->record, offsetof(struct raw_wait, file));
}

static bool take_stack(struct reader *reader, struct stream_event *event)
{
    const struct raw_stack *stack = (const void *)event->record;
    size_t added = (stack->head.size - sizeof *stack) / sizeof(raw_frame);

    if (stack->kept > event->depth || stack->kept + added > RAW_MAX_DEPTH)
        return false;
    memcpy(reader->frames + stack->kept, stack->frames, added * sizeof(raw_frame));
    event->depth = stack->kept + added;
    if (stack->kept < event->unchanged)
        event->unchanged = stack->kept;
    return true;
}

static bool take_record(struct reader *reader, struct stream_event *event)
{
    const void *record = event->record;

    switch (event->record->type) {
    case RAW_OWNER:
        event->owner = ((const struct raw_owner *)record)->thread;
        return true;
    case RAW_STACK:
        return take_stack(reader, event);
    case RAW_OBJECT:
        if (!is_whole_object(record))
            return false;
        break;
    case RAW_REGION:
        if (!has_text_at(record, ((const struct raw_region *)record)->name_offset))
            return false;
        break;
    case RAW_SLIP:
        if (!has_text_at(record, offsetof(struct raw_slip, name)))
            return false;
        break;
    case RAW_TRACE_NAME:
        if (!has_text_at(record, offsetof(struct raw_trace_name, text)))
            return false;
        break;
    case RAW_PUBLISHED:
        if (!has_text_at(record, offsetof(struct raw_published, name)) ||
            !has_text_at(record, ((const struct raw_published *)record)->meaning_offset))
            return false;
        break;
    case RAW_COUNTER:
        if (((const struct raw_counter *)record)->size >
            event->record->size - offsetof(struct raw_counter, bytes))
            return false;
        break;
    case RAW_WAIT:
        if (!is_whole_wait(event))
            return false;
        break;
    case RAW_SAMPLE:
        if (!event->owner || !event->depth)
            return false;
        break;
    default:
        break;
    }
    reader->visitor->event(reader->visitor->context, event);
    event->unchanged = event->depth;
    return true;
}

static bool read_chunk(struct reader *reader, const struct chunk_place *place)
{
    struct stream_event event = {.frames = reader->frames};

    size_t end = place->used;
    char *bytes = stream_index_read(reader->index, place->offset, &end);
    size_t at = sizeof(struct raw_chunk);

    if (place->kind == RAW_CHUNK_TRACE && at + sizeof(struct raw_trace) <= end)
        ((struct raw_record *)(bytes + at))->size = (uint32_t)(end - at) / 8 * 8;
    while (at + sizeof(struct raw_record) <= end) {
        const struct raw_record *record = event.record = (const void *)(bytes + at);
        if (record->type == 0 || record->type >= RAW_TYPES || record->size % 8 != 0 ||
            record->size < least_sizes[record->type] || record->size > end - at ||
            !take_record(reader, &event))
            return false;
        at += record->size;
    }
    return at == place->used;
}

static bool read_header(struct stream_index *index, const struct chunk_place *place,
                        struct raw_header *header)
{
    size_t size = place->used;
    const char *bytes = stream_index_read(index, place->offset, &size);

    if (place->kind != RAW_CHUNK_HEADER ||
        size <= sizeof(struct raw_chunk) + offsetof(struct raw_header, command))
        return false;
    size -= sizeof(struct raw_chunk);
    memcpy(header, bytes + sizeof(struct raw_chunk), size < sizeof *header ? size : sizeof *header);
    header->name[sizeof header->name - 1] = '\0';
    header->command[sizeof header->command - 1] = '\0';
    return true;
}

enum stream_state stream_read(struct stream_index *index, size_t number,
                              const struct stream_visitor *visitor)
{
    const struct stream_place *stream = &index->streams.items[number];
    const struct chunk_place *chunks = index->chunks.items + stream->first_chunk;
    struct raw_header header = {0};

    if (!read_header(index, chunks, &header))
        return STREAM_UNUSABLE;
    visitor->header(visitor->context, &header);

    struct reader reader = {index, visitor, alloc_resize(NULL, RAW_MAX_DEPTH, sizeof(raw_frame))};
    /* In a sound file, a chunk that is lacking was being begun just then. */
    bool is_whole = !index->is_damaged || stream->chunk_count >= header.chunks;
    for (size_t i = 1; i < stream->chunk_count; i++) {
        if (chunks[i].kind == RAW_CHUNK_REQUEST)
            continue;
        is_whole &= chunks[i].kind != RAW_CHUNK_HEADER && read_chunk(&reader, &chunks[i]);
        if (visitor->progress)
            visitor->progress(visitor->context, (double)(i + 1) / (double)stream->chunk_count);
    }
    free(reader.frames);
    return is_whole ? STREAM_WHOLE : STREAM_DAMAGED;
}
