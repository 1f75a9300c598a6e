/* Where one thread writes its events. It has two, so that the signal handler never meets a
 * half-written record. */
#ifndef SONDE_CORE_TRACK_H
#define SONDE_CORE_TRACK_H

#include "common/stream/lane.h"
#include "runtime/export.h"

#include <stdbool.h>

struct track {
    struct lane lane;
    raw_frame *frames;           /* room for one walk */
    const struct thread *thread; /* NULL if its stacks are never hung under a team */
    uint32_t owner;
    volatile bool is_busy;
};

/* Claims the track for the caller; false if this is a signal handler that interrupted its use. */
static inline bool track_enter(struct track *track)
{
    if (track->is_busy)
        return false;
    track->is_busy = true;
    atomic_signal_fence(memory_order_seq_cst);
    return true;
}

static inline void track_leave(struct track *track)
{
    atomic_signal_fence(memory_order_seq_cst);
    track->is_busy = false;
}

/* As lane_append, for an event whose stack is the first `depth` of the track's frames. */
void *track_append(struct track *track, enum raw_type type, size_t size, size_t depth)
    EXPORTED(track_append);

/* In an OpenMP worker, puts its team's marker outside the track's frames, as track_append does.
 * Returns the new depth. */
size_t track_mark_team(struct track *track, size_t depth);

/* Makes sure that the stream describes the frame's object; false if there is no space. */
bool track_define_object(raw_frame frame) EXPORTED(track_define_object);

#endif
