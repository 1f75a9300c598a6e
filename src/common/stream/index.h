/* Where the chunks of each stream lie in a run file, which may be cut off, damaged or still
 * growing. The file is read, not mapped: a mapping would count as memory, and fault if the file
 * shrank. */
#ifndef SONDE_STREAM_INDEX_H
#define SONDE_STREAM_INDEX_H

#include "common/base/vec.h"
#include "common/stream/layout.h"
#include "common/stream/run.h"

#include <stdbool.h>

struct chunk_place {
    uint64_t offset;
    uint32_t image, kind, sequence, used;
};

struct stream_place {
    size_t first_chunk, chunk_count;
};

struct stream_index {
    int file;
    VEC(struct chunk_place) chunks;   /* each stream's together, in the order to read them in */
    VEC(struct stream_place) streams; /* in the order in which they began */
    bool is_damaged;                  /* so chunks and whole streams may be lacking */
    VEC(uint64_t) buffer;
    uint64_t buffer_offset, buffer_size;
};

/* `file` is the run file, and stays the caller's. */
void stream_index_make(struct stream_index *index, int file, const struct raw_run *run);
void stream_index_free(struct stream_index *index);

/* Bytes of the file, until the next call. Lowers `size` to what could be read. */
char *stream_index_read(struct stream_index *index, uint64_t offset, size_t *size);

#endif
