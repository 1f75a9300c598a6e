/* One writer's run of event chunks. Only one caller may use a lane at a time. */
#ifndef SONDE_STREAM_LANE_H
#define SONDE_STREAM_LANE_H

#include "common/stream/writer.h"

struct lane {
    struct stream *stream;
    raw_frame *last_stack; /* holds RAW_MAX_DEPTH, outermost first */
    struct raw_chunk *chunk;
    uint32_t used, size;
    uint32_t last_depth, last_owner;
    uint32_t chunks; /* how many it has begun */
    bool is_passing; /* the chunk has a mapping of its own, which ends with it */
    bool has_lasting_record;
};

struct lane_event {
    enum raw_type type;
    size_t size;
    uint32_t owner;          /* a thread's number, never 0 */
    const raw_frame *frames; /* innermost first */
    size_t depth;            /* 0 for an event with no stack */
};

/* The event's record, zeroed but for its head, or NULL if there is no space (which is counted).
 * Readers see it after lane_commit. It stays mapped, so it may be updated later; but a sample, a
 * spawn, a message or a single wait only for as long as the lane's `chunks` stays the same. */
void *lane_append(struct lane *lane, const struct lane_event *event);

static inline void lane_commit(struct lane *lane)
{
    atomic_store_explicit(&lane->chunk->used, lane->used, memory_order_release);
}

/* Counts an event that found no space. */
void lane_drop(struct lane *lane, enum raw_type type);

#endif
