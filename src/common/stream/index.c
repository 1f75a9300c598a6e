#include "common/stream/index.h"

#include "common/base/syscall.h"

#include <fcntl.h>
#include <unistd.h>

/* At least the rest of the page is read, since a short image has all its chunks in one. */
char *stream_index_read(struct stream_index *index, uint64_t offset, size_t *size)
{
    if (offset < index->buffer_offset ||
        offset + *size > index->buffer_offset + index->buffer_size) {
        size_t rest = PAGE_BYTES - offset % PAGE_BYTES, wanted = *size > rest ? *size : rest;

        VEC_RESERVE(&index->buffer, wanted / sizeof(uint64_t) + 1);
        ssize_t got = pread(index->file, index->buffer.items, wanted, (off_t)offset);
        index->buffer_offset = offset;
        index->buffer_size = got < 0 ? 0 : (size_t)got;
        *size = *size < index->buffer_size ? *size : index->buffer_size;
    }
    return (char *)index->buffer.items + (offset - index->buffer_offset);
}

static bool is_chunk(const struct raw_chunk *chunk)
{
    return chunk->tag == RAW_CHUNK_TAG && chunk->kind < RAW_CHUNK_KINDS &&
           chunk->size % RAW_GRANULE == 0 && chunk->size <= RAW_CHUNK_MOST &&
           chunk->used >= sizeof *chunk && chunk->used <= chunk->size;
}

/* Where to look for a chunk after none was found at `offset`. Holes are passed in one step. */
static uint64_t skip_gap(const struct stream_index *index, uint64_t offset)
{
    offset += RAW_GRANULE;
    if (offset % PAGE_BYTES != 0)
        return offset;
    off_t data = lseek(index->file, (off_t)offset, SEEK_DATA);
    return data < 0 ? UINT64_MAX : (uint64_t)data / RAW_GRANULE * RAW_GRANULE;
}

static void find_chunks(struct stream_index *index, uint64_t offset, uint64_t end)
{
    while (offset < end) {
        size_t size = sizeof(struct raw_chunk);
        const struct raw_chunk *chunk = (const void *)stream_index_read(index, offset, &size);

        if (size < sizeof *chunk)
            return;
        if (is_chunk(chunk)) {
            VEC_PUSH(&index->chunks, (struct chunk_place){offset, chunk->image, chunk->kind,
                                                          chunk->sequence, chunk->used});
            offset += chunk->size;
        } else {
            /* A chunk that was claimed but never begun has no tag. */
            index->is_damaged |= chunk->tag != 0;
            offset = skip_gap(index, offset);
        }
    }
}

static int in_reading_order(const void *left, const void *right)
{
    const struct chunk_place *a = left, *b = right;

    if (a->image != b->image)
        return COMPARE(a->image, b->image);
    return a->kind != b->kind ? COMPARE(a->kind, b->kind) : COMPARE(a->sequence, b->sequence);
}

void stream_index_make(struct stream_index *index, int file, const struct raw_run *run)
{
    uint64_t end = run->claimed;

    *index = (struct stream_index){.file = file};
    /* Reading ahead would fill the cache with the zeros between and after the data. */
    posix_fadvise(file, 0, 0, POSIX_FADV_RANDOM);
    index->is_damaged = (uint64_t)lseek(file, 0, SEEK_END) < end;
    find_chunks(index, raw_run_streams_offset(run), end);
    VEC_SORT(&index->chunks, in_reading_order);
    for (size_t i = 0; i < index->chunks.count; i++) {
        if (i == 0 || index->chunks.items[i].image != index->chunks.items[i - 1].image)
            VEC_PUSH(&index->streams, (struct stream_place){.first_chunk = i});
        VEC_LAST(&index->streams)->chunk_count++;
    }
}

void stream_index_free(struct stream_index *index)
{
    VEC_FREE(&index->chunks);
    VEC_FREE(&index->streams);
    VEC_FREE(&index->buffer);
}
