/* Reads the streams in a run file, which may be cut off, damaged or still growing. */
#ifndef SONDE_STREAM_READER_H
#define SONDE_STREAM_READER_H

#include "common/stream/index.h"

#include <stdbool.h>
#include <stddef.h>

/* A record, at least as long as its type's struct, and what the chunk said before it. */
struct stream_event {
    const struct raw_record *record;
    uint32_t owner;
    const raw_frame *frames; /* the current stack, outermost first */
    size_t depth;
    size_t unchanged; /* how many of these frames the last event had too */
};

struct stream_visitor {
    /* Called first. The header's texts end with a NUL. */
    void (*header)(void *context, const struct raw_header *header);
    /* Called for all definitions, then for all events; never for RAW_OWNER or RAW_STACK. */
    void (*event)(void *context, const struct stream_event *event);
    void (*progress)(void *context, double share_done); /* may be NULL */
    void *context;
};

enum stream_state {
    STREAM_WHOLE,
    STREAM_DAMAGED,  /* or cut off: what could be read was visited */
    STREAM_UNUSABLE, /* nothing was visited */
};

/* Reads the index's `number`th stream. */
enum stream_state stream_read(struct stream_index *index, size_t number,
                              const struct stream_visitor *visitor);

#endif
