/* Follows the call stack from one record of a stream to the next, in the profile's terms. */
#ifndef SONDE_INGEST_TRAIL_H
#define SONDE_INGEST_TRAIL_H

#include "common/stream/reader.h"
#include "tool/ingest/stacks.h"

/* One frame of the current stack. Sonde's own frames show only as the leaf, where they are its
 * cost; as callers they are not the program's, and are passed over. */
struct step {
    uint32_t location;
    uint32_t caller;  /* the stack that the next frame hangs from */
    uint32_t outside; /* while `in_openmp`: the stack that called that library */
    bool in_openmp;   /* the frames since then are its own, or those of libc or sonde */
    bool is_starting; /* a worker's first frames, which its team's stack replaces */
    bool is_cut;      /* frames are omitted, here or further out */
};

struct trail {
    struct ingest *ingest;
    struct map objects; /* from the stream's numbers to the profile's */
    VEC(struct step) steps;
};

void trail_add_object(struct trail *trail, const struct raw_object *object);
/* NONE if the stream has not described the frame's object. */
uint32_t trail_object(const struct trail *trail, raw_frame frame);
uint32_t trail_location(struct trail *trail, raw_frame frame);

/* Makes the event's stack the current one. */
void trail_follow(struct trail *trail, const struct stream_event *event);
/* The current stack without sonde's frames; NONE if that leaves nothing. */
uint32_t trail_caller(const struct trail *trail);
/* The current stack, which must not be empty, with "[sonde itself]" for a leaf that is sonde's. */
uint32_t trail_sampled_stack(struct trail *trail);
void trail_free(struct trail *trail);

#endif
