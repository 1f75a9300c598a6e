#include "common/stream/lane.h"

#include <stdbool.h>

/* Chunks start small, since most threads write little, and double. */
enum { FIRST_CHUNK_BYTES = 512, USUAL_CHUNK_BYTES = 32 * 1024 };

static void *put_record(struct lane *lane, enum raw_type type, size_t size)
{
    struct raw_record *record = (void *)((char *)lane->chunk + lane->used);

    *record = (struct raw_record){.type = type, .size = (uint32_t)size};
    lane->used += (uint32_t)size;
    return record;
}

static size_t shared_depth(const struct lane *lane, const struct lane_event *event)
{
    size_t most = event->depth < lane->last_depth ? event->depth : lane->last_depth;
    size_t kept = 0;

    while (kept < most && lane->last_stack[kept] == event->frames[event->depth - 1 - kept])
        kept++;
    return kept;
}

static size_t stack_size(size_t frames)
{
    return sizeof(struct raw_stack) + frames * sizeof(raw_frame);
}

static size_t most_bytes(const struct lane_event *event, size_t kept)
{
    return sizeof(struct raw_owner) + stack_size(event->depth - kept) +
           raw_record_size(event->size);
}

/* Without these, the totals are still right or are known to lack them. */
static bool is_detail(enum raw_type type)
{
    return type == RAW_SAMPLE || type == RAW_HEAP_STACK || type == RAW_HEAP_TOTAL;
}

void lane_drop(struct lane *lane, enum raw_type type)
{
    stream_drop(lane->stream, is_detail(type) ? RAW_DROP_NO_SPACE : RAW_DROP_TOTALS, 1);
}

static bool is_lasting(enum raw_type type)
{
    return type != RAW_SAMPLE && type != RAW_SPAWN && type != RAW_MESSAGE && type != RAW_WAIT_EVENT;
}

/* The last eighth of the stream is kept for the totals of later threads, regions and calls. */
static bool start_chunk(struct lane *lane, enum raw_type type, size_t needed)
{
    size_t size = lane->size ? 2 * lane->size : FIRST_CHUNK_BYTES;

    size = (size < USUAL_CHUNK_BYTES ? size : USUAL_CHUNK_BYTES) - sizeof(struct raw_chunk);
    /* Each chunk repeats one whole stack, which must stay a small part of it. */
    size = size < 4 * needed ? 4 * needed : size;
    if (is_detail(type) && !stream_has_room(lane->stream, size, 7))
        return false;
    /* A lasting record ends a passing chunk early, so a lane that mixes both kinds takes none. */
    struct raw_chunk *chunk = is_lasting(type) || lane->has_lasting_record
                                  ? stream_claim(lane->stream, RAW_CHUNK_EVENTS, size)
                                  : stream_claim_passing(lane->stream, RAW_CHUNK_EVENTS, size);
    if (!chunk)
        return false;
    if (lane->chunk)
        stream_release(lane->stream, lane->chunk);
    lane->chunk = chunk;
    lane->chunks++;
    lane->is_passing = chunk->has_own_mapping;
    lane->has_lasting_record = false;
    lane->size = chunk->size;
    lane->used = sizeof *chunk;
    lane->last_depth = lane->last_owner = 0;
    return true;
}

static void put_stack(struct lane *lane, const struct lane_event *event, size_t kept)
{
    struct raw_stack *stack = put_record(lane, RAW_STACK, stack_size(event->depth - kept));

    stack->kept = (uint32_t)kept;
    for (size_t i = kept; i < event->depth; i++)
        stack->frames[i - kept] = lane->last_stack[i] = event->frames[event->depth - 1 - i];
    lane->last_depth = (uint32_t)event->depth;
}

void *lane_append(struct lane *lane, const struct lane_event *event)
{
    size_t kept = shared_depth(lane, event);

    if (most_bytes(event, kept) > lane->size - lane->used ||
        (lane->is_passing && is_lasting(event->type))) {
        kept = 0;
        if (!start_chunk(lane, event->type, most_bytes(event, 0))) {
            lane_drop(lane, event->type);
            return NULL;
        }
    }
    lane->has_lasting_record |= is_lasting(event->type);
    if (event->owner != lane->last_owner) {
        struct raw_owner *owner = put_record(lane, RAW_OWNER, sizeof *owner);
        owner->thread = lane->last_owner = event->owner;
    }
    if (event->depth && (kept != event->depth || kept != lane->last_depth))
        put_stack(lane, event, kept);
    return put_record(lane, event->type, raw_record_size(event->size));
}
