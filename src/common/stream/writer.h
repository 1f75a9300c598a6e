/* Writes a stream file through a shared mapping, so that all that is written outlives SIGKILL.
 * It holds no descriptor, and but for stream_create is safe in signal handlers and across threads.
 */
#ifndef SONDE_STREAM_WRITER_H
#define SONDE_STREAM_WRITER_H

#include "common/stream/layout.h"

#include <stdbool.h>
#include <stddef.h>

enum { STREAM_SEGMENTS = 28 };

struct stream {
    struct raw_header *header;
    uint64_t size;
    _Atomic uint64_t backed_page; /* the last one known to have disk space behind it */
    /* Each is twice as long as the one before, and mapped when it is first needed. */
    char *_Atomic segments[STREAM_SEGMENTS];
};

/* Makes the file NUMBER.raw in `folder`, of at most `cap` bytes. Returns 0 or a negative errno. */
int stream_create(struct stream *stream, const char *folder, uint32_t number, uint64_t cap);

/* A zeroed chunk with room for `bytes` of records, or NULL if there is no space. */
struct raw_chunk *stream_claim(struct stream *stream, enum raw_chunk_kind kind, size_t bytes);

/* Writes `object`, whose head and path size it fills in; false if there is no space. */
bool stream_define_object(struct stream *stream, const struct raw_object *object, const char *path,
                          const void *image);

/* Counts something that was lost. */
static inline void stream_drop(struct stream *stream, enum raw_drop cause, uint64_t count)
{
    atomic_fetch_add_explicit(&stream->header->drops[cause], count, memory_order_relaxed);
}

static inline size_t raw_record_size(size_t bytes)
{
    return (bytes + 7) & ~(size_t)7;
}

#endif
