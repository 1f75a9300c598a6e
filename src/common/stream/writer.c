#include "common/stream/writer.h"

#include "common/base/limit_share.h"
#include "common/stream/mapping.h"

#include <errno.h>
#include <string.h>

/* A passing chunk of this size is worth a mapping of its own. */
enum { OWN_MAPPING_BYTES = 16 * 1024 };

/* Most images are short, and need one page. The next segment has 64 KiB, and they double. */
static size_t segment_size(unsigned index)
{
    return index ? (size_t)32 * 1024 << index : PAGE_BYTES;
}

/* NULL if it would take too much of the program's address space. */
static char *map_range(struct stream *stream, uint64_t offset, size_t size)
{
    uint64_t allowance = share_of_limit(RLIMIT_AS),
             mapped = atomic_fetch_add(&stream->mapped, size) + size;
    char *memory =
        mapped <= allowance ? mapping_open(stream->run, offset, size, allowance - mapped) : NULL;

    if (!memory)
        stream->mapped -= size;
    return memory;
}

static void unmap_range(struct stream *stream, void *memory, size_t size)
{
    SYSCALL(munmap, memory, size);
    stream->mapped -= size;
}

/* Threads that race for a segment agree on its offset first, and then on its mapping. */
static char *map_segment(struct stream *stream, unsigned index)
{
    struct segment_place *segment = &stream->segments[index];
    size_t size = segment_size(index);
    char *known = segment->memory;

    if (known)
        return known;
    if (!segment->offset)
        atomic_compare_exchange_strong(&segment->offset, &(uint64_t){0},
                                       raw_run_claim(stream->run, size));
    char *fresh = segment->offset ? map_range(stream, segment->offset, size) : NULL;
    if (!fresh || atomic_compare_exchange_strong(&segment->memory, &known, fresh))
        return fresh;
    unmap_range(stream, fresh, size);
    return known;
}

/* Room for a chunk. `start` counts the segments end to end. */
struct room {
    unsigned segment;
    uint64_t start, inside;
};

static struct room first_room(uint64_t next, size_t size)
{
    uint64_t base = 0;

    for (unsigned i = 0; i < STREAM_SEGMENTS; base += segment_size(i++)) {
        uint64_t inside = next > base ? next - base : 0;
        if (inside + size <= segment_size(i))
            return (struct room){i, base + inside, inside};
    }
    return (struct room){.segment = STREAM_SEGMENTS};
}

static char *claim_in_segment(struct stream *stream, size_t size)
{
    uint64_t next = stream->next;
    struct room room;
    char *segment;

    do {
        room = first_room(next, size);
        segment = room.segment < STREAM_SEGMENTS ? map_segment(stream, room.segment) : NULL;
        if (!segment)
            return NULL;
    } while (!atomic_compare_exchange_weak(&stream->next, &next, room.start + size));

    char *memory = segment + room.inside;
    uintptr_t last_page = ((uintptr_t)memory + size - 1) / PAGE_BYTES;
    bool is_backed =
        (uintptr_t)memory / PAGE_BYTES == last_page && last_page == stream->backed_page;
    if (!is_backed && !mapping_back_with_disk(memory, size)) {
        /* Given back if it is still the last, so that a full disk does not use up the segments. */
        atomic_compare_exchange_strong(&stream->next, &(uint64_t){room.start + size}, next);
        return NULL;
    }
    stream->backed_page = last_page;
    return memory;
}

static char *claim_own_mapping(struct stream *stream, size_t size)
{
    uint64_t offset = raw_run_claim(stream->run, size);
    char *memory = offset ? map_range(stream, offset, size) : NULL;

    if (memory && mapping_back_with_disk(memory, size))
        return memory;
    if (memory)
        unmap_range(stream, memory, size);
    if (offset)
        atomic_compare_exchange_strong(&stream->run->claimed, &(uint64_t){offset + size}, offset);
    return NULL;
}

static size_t chunk_size(size_t bytes, size_t grain)
{
    return (sizeof(struct raw_chunk) + bytes + grain - 1) / grain * grain;
}

/* Readers see the chunk from here on. */
static struct raw_chunk *begin_chunk(struct stream *stream, struct raw_chunk *chunk,
                                     enum raw_chunk_kind kind, size_t size)
{
    stream->header->claimed += size;
    chunk->kind = (uint16_t)kind;
    chunk->size = (uint32_t)size;
    chunk->image = stream->image;
    chunk->sequence = stream->header->chunks++;
    atomic_store_explicit(&chunk->used, kind == RAW_CHUNK_HEADER ? size : sizeof *chunk,
                          memory_order_relaxed);
    atomic_store_explicit(&chunk->tag, RAW_CHUNK_TAG, memory_order_release);
    return chunk;
}

int stream_create(struct stream *stream, struct raw_run *run, const char *command)
{
    size_t length = strnlen(command, sizeof stream->header->command - 1);
    size_t size = chunk_size(offsetof(struct raw_header, command) + length + 1, RAW_GRANULE);

    stream->run = run;
    stream->image = atomic_fetch_add(&run->images, 1);
    struct raw_chunk *chunk = (void *)claim_in_segment(stream, size);
    if (!chunk)
        return !stream->segments[0].offset  ? -EFBIG
               : stream->segments[0].memory ? -ENOSPC
                                            : -ENOMEM;
    stream->header = (void *)(chunk + 1);
    memcpy(stream->header->command, command, length);
    begin_chunk(stream, chunk, RAW_CHUNK_HEADER, size);
    return 0;
}

static bool fits(const struct stream *stream, size_t size)
{
    return size <= RAW_CHUNK_MOST && stream->header->claimed + size <= stream->run->stream_cap;
}

struct raw_chunk *stream_claim(struct stream *stream, enum raw_chunk_kind kind, size_t bytes)
{
    size_t size = chunk_size(bytes, RAW_GRANULE);
    void *memory = fits(stream, size) ? claim_in_segment(stream, size) : NULL;

    return memory ? begin_chunk(stream, memory, kind, size) : NULL;
}

struct raw_chunk *stream_claim_passing(struct stream *stream, enum raw_chunk_kind kind,
                                       size_t bytes)
{
    size_t size = chunk_size(bytes, PAGE_BYTES);
    bool is_large = size >= OWN_MAPPING_BYTES && fits(stream, size);
    struct raw_chunk *chunk = is_large ? (void *)claim_own_mapping(stream, size) : NULL;

    /* When address space has run out, the last segment may still have room. */
    if (!chunk)
        return stream_claim(stream, kind, bytes);
    chunk->has_own_mapping = true;
    return begin_chunk(stream, chunk, kind, size);
}

void stream_release(struct stream *stream, struct raw_chunk *chunk)
{
    if (chunk->has_own_mapping)
        unmap_range(stream, chunk, chunk->size);
    else if (chunk->size >= 2 * PAGE_BYTES)
        mapping_evict((char *)chunk, chunk->size);
}

uint64_t stream_offset_of(const struct stream *stream, const void *address)
{
    for (unsigned i = 0; i < STREAM_SEGMENTS; i++) {
        uintptr_t inside = (uintptr_t)address - (uintptr_t)stream->segments[i].memory;
        if (stream->segments[i].memory && inside < segment_size(i))
            return stream->segments[i].offset + inside;
    }
    return 0;
}

bool stream_has_room(const struct stream *stream, size_t bytes, unsigned eighths)
{
    const struct raw_run *run = stream->run;

    return stream->header->claimed + bytes <= run->stream_cap / 8 * eighths &&
           run->claimed + bytes <= run->file_size / 8 * eighths;
}

bool stream_define_object(struct stream *stream, const struct raw_object *object, const char *path,
                          const void *image)
{
    size_t path_size = strlen(path) + 1;
    size_t size = raw_record_size(sizeof *object + path_size + object->image_size);
    struct raw_chunk *chunk = stream_claim(stream, RAW_CHUNK_DEFINITIONS, size);

    if (!chunk)
        return false;
    struct raw_object *record = (void *)(chunk + 1);
    *record = *object;
    record->head = (struct raw_record){.type = RAW_OBJECT, .size = (uint32_t)size};
    record->path_size = (uint16_t)path_size;
    memcpy(record->bytes, path, path_size);
    if (image)
        memcpy(record->bytes + path_size, image, object->image_size);
    atomic_store_explicit(&chunk->used, sizeof *chunk + size, memory_order_release);
    return true;
}
