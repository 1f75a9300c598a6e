/* Writes one process image's stream into the run file, through shared mappings, so that all that is
 * written outlives SIGKILL. It needs no descriptor, and is safe in signal handlers and across
 * threads. */
#ifndef SONDE_STREAM_WRITER_H
#define SONDE_STREAM_WRITER_H

#include "common/stream/layout.h"
#include "common/stream/run.h"

#include <stdbool.h>
#include <stddef.h>

enum { STREAM_SEGMENTS = 26 };

/* A stretch of the run file that the stream's lasting chunks share. */
struct segment_place {
    _Atomic uint64_t offset;
    char *_Atomic memory; /* mapped when it is first needed */
};

struct stream {
    struct raw_header *header;
    struct raw_run *run;
    uint32_t image;          /* its number in the run */
    _Atomic uint64_t next;   /* where the next lasting chunk goes, with the segments end to end */
    _Atomic uint64_t mapped; /* bytes of address space */
    _Atomic uintptr_t backed_page; /* the last one known to have disk space behind it */
    struct segment_place segments[STREAM_SEGMENTS];
};

/* Begins the stream of a new image. `stream` is zeroed, and `run` is a shared mapping of the run
 * file. Returns 0 or a negative errno. */
int stream_create(struct stream *stream, struct raw_run *run, const char *command);

/* A zeroed chunk with room for `bytes` of records, or NULL if there is no space. It stays mapped.
 */
struct raw_chunk *stream_claim(struct stream *stream, enum raw_chunk_kind kind, size_t bytes);

/* The same for records that are never touched again once the next chunk is begun. */
struct raw_chunk *stream_claim_passing(struct stream *stream, enum raw_chunk_kind kind,
                                       size_t bytes);

/* Frees the memory of a chunk that is full, and the address space of a passing one. */
void stream_release(struct stream *stream, struct raw_chunk *chunk);

/* Where a part of a lasting chunk lies in the run file. */
uint64_t stream_offset_of(const struct stream *stream, const void *address);

/* Whether `bytes` more leave the stream, and the run file, within so many eighths of their caps. */
bool stream_has_room(const struct stream *stream, size_t bytes, unsigned eighths);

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
