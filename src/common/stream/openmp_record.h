/* OpenMP's parallel regions. Times are in ticks of the region clock. */
#ifndef SONDE_STREAM_OPENMP_RECORD_H
#define SONDE_STREAM_OPENMP_RECORD_H

#include "common/stream/layout.h"

/* What a member of a team is doing. */
enum raw_phase {
    RAW_PHASE_NONE, /* the region is not running */
    RAW_PHASE_WORK,
    RAW_PHASE_LOCK,
    RAW_PHASE_EXPLICIT,
    RAW_PHASE_IMPLICIT,
    RAW_PHASES
};

/* A definition: a parallel region as one thread starts it from one stack. The outermost frame of
 * its workers' stacks is raw_team_marker of its number. */
struct raw_team {
    struct raw_record head;
    uint32_t number; /* from 1, in its process image */
    uint32_t level;
    uint32_t is_body; /* `place` is the start of the region's code, and not the call to run it */
    raw_frame place;
    raw_frame runtime;  /* anywhere in the OpenMP library */
    raw_frame frames[]; /* outermost first */
};

/* The owner's part in all runs of a team, kept up to date in place. */
struct raw_share {
    struct raw_record head;
    uint32_t team;
    uint32_t most_threads, phase; /* the phase means nothing while the team has no open instance */
    uint32_t is_estimate;         /* only a sample of its instances or phases was timed */
    uint64_t since;               /* when the phase began */
    uint64_t shares, ticks[RAW_PHASES], imbalance_ticks;
    uint64_t instances, wall_ticks; /* if the owner starts the team */
    uint64_t start;                 /* of the instance that is open, or 0 */
};

enum { RAW_TEAM_SHIFT = 8 };

static inline raw_frame raw_team_marker(uint32_t team)
{
    return raw_frame_make(RAW_OBJECT_MARKER, (uint64_t)team << RAW_TEAM_SHIFT);
}

/* 0 for any other frame. */
static inline uint32_t raw_marked_team(raw_frame frame)
{
    return raw_frame_object(frame) == RAW_OBJECT_MARKER
               ? (uint32_t)(raw_frame_address(frame) >> RAW_TEAM_SHIFT)
               : 0;
}

#endif
