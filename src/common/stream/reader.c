#include "common/stream/reader.h"

#include "common/base/alloc.h"
#include "common/base/vec.h"
#include "common/stream/count_record.h"
#include "common/stream/exact_record.h"
#include "common/stream/heap_record.h"
#include "common/stream/mpi_record.h"
#include "common/stream/openmp_record.h"
#include "common/stream/region_record.h"
#include "common/stream/run.h"
#include "common/stream/trace_record.h"
#include "common/stream/wait_record.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct chunk_place {
    uint64_t offset;
    uint32_t kind, used;
};

/* The file is read, not mapped: a mapping would count as memory, and fault if the file shrank. */
struct reader {
    int file;
    const struct stream_visitor *visitor;
    VEC(struct chunk_place) chunks;
    VEC(uint64_t) buffer;
    raw_frame *frames;
    bool is_damaged;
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

static bool is_chunk(const struct raw_chunk *chunk)
{
    return chunk->tag == RAW_CHUNK_TAG && chunk->kind < RAW_CHUNK_KINDS &&
           chunk->size % RAW_GRANULE == 0 && chunk->size <= RAW_CHUNK_MOST &&
           chunk->used >= sizeof *chunk && chunk->used <= chunk->size;
}

/* Where to look for a chunk after none was found at `offset`. Holes are passed in one step. */
static uint64_t skip_gap(const struct reader *reader, uint64_t offset)
{
    off_t data = lseek(reader->file, (off_t)(offset + RAW_GRANULE), SEEK_DATA);

    return data < 0 ? UINT64_MAX : (uint64_t)data / RAW_GRANULE * RAW_GRANULE;
}

static void find_chunks(struct reader *reader, uint64_t end)
{
    struct raw_chunk chunk;

    for (uint64_t offset = RAW_HEADER_BYTES; offset < end;) {
        if (pread(reader->file, &chunk, sizeof chunk, (off_t)offset) != sizeof chunk) {
            reader->is_damaged = true;
            return;
        }
        if (is_chunk(&chunk)) {
            VEC_PUSH(&reader->chunks, (struct chunk_place){offset, chunk.kind, chunk.used});
            offset += chunk.size;
        } else {
            /* A chunk that was claimed but never begun has no tag. */
            reader->is_damaged |= chunk.tag != 0;
            offset = skip_gap(reader, offset);
        }
    }
}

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

    VEC_RESERVE(&reader->buffer, place->used / sizeof(uint64_t) + 1);
    const char *bytes = (const char *)reader->buffer.items;
    ssize_t got = pread(reader->file, reader->buffer.items, place->used, (off_t)place->offset);
    size_t end = got < 0 ? 0 : (size_t)got;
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

static void read_chunks(struct reader *reader)
{
    const struct stream_visitor *visitor = reader->visitor;
    size_t done = 0;

    for (uint32_t kind = 0; kind < RAW_CHUNK_KINDS; kind++) {
        VEC_EACH(place, &reader->chunks) {
            if (place->kind != kind)
                continue;
            reader->is_damaged |= !read_chunk(reader, place);
            if (visitor->progress)
                visitor->progress(visitor->context, (double)++done / reader->chunks.count);
        }
    }
}

static bool read_header(int file, struct raw_header *header)
{
    struct stat status;

    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) ||
        pread(file, header, sizeof *header, 0) != sizeof *header)
        return false;
    header->name[sizeof header->name - 1] = '\0';
    header->command[sizeof header->command - 1] = '\0';
    return header->magic == RAW_STREAM_MAGIC && header->version == RAW_VERSION;
}

enum stream_state stream_read(const char *path, const struct stream_visitor *visitor)
{
    struct reader reader = {.file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK),
                            .visitor = visitor};
    struct raw_header header = {.magic = RAW_STREAM_MAGIC};

    if (reader.file < 0)
        return STREAM_UNUSABLE;
    if (!read_header(reader.file, &header)) {
        close(reader.file);
        return header.magic == 0 && header.claimed == 0 ? STREAM_UNBORN : STREAM_UNUSABLE;
    }
    /* Reading ahead would fill the cache with the zeros that follow the data. */
    posix_fadvise(reader.file, 0, 0, POSIX_FADV_RANDOM);
    visitor->header(visitor->context, &header);
    reader.frames = alloc_resize(NULL, RAW_MAX_DEPTH, sizeof(raw_frame));
    reader.is_damaged = (uint64_t)lseek(reader.file, 0, SEEK_END) < header.claimed;
    find_chunks(&reader, header.claimed);
    read_chunks(&reader);

    free(reader.frames);
    VEC_FREE(&reader.chunks);
    VEC_FREE(&reader.buffer);
    close(reader.file);
    return reader.is_damaged ? STREAM_DAMAGED : STREAM_WHOLE;
}
