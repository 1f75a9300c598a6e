/* A thread's place in OpenMP's teams. A signal handler on that thread may read it. */
#ifndef SONDE_STATE_OPENMP_H
#define SONDE_STATE_OPENMP_H

#include "common/stream/openmp_record.h"

#include <stdbool.h>

enum { SHARE_BUCKETS = 64 };

/* A reading of the region clock, and the tick stamp then; see core/hot_calls.h. */
struct clock_reading {
    uint64_t ticks, stamp;
};

/* How often something has happened since it was last judged hot or not. */
struct pace {
    uint64_t since, lock_ticks; /* the share's, at that time */
    uint32_t count;
    bool is_hot;
};

/* The whole of it is a record in the stream. When a region ends, its workers are inside the
 * OpenMP library and learn nothing of it. So the thread that started it closes their shares, if
 * the instance was timed. Else they keep their last phase. */
struct share {
    struct raw_share raw;
    struct team *team;
    const volatile uint64_t *team_start; /* 0 between instances */
    struct share *_Atomic *seat;         /* in the team */
    uint32_t index, size, barriers;
    /* How many times the instance counts, and the present phase: 0 if it is not timed. */
    uint16_t instance_weight, weight;
    struct clock_reading span; /* where that of the present phase starts */
    struct pace barrier_pace, switch_pace;
    uint64_t salt;          /* the same in all members of an instance, or 0 */
    uint64_t joined;        /* this instance */
    uint64_t settled_ticks; /* at barriers that it has passed */
    struct share *next_in_bucket;
    uint64_t key;
};

struct membership {
    struct share *current;    /* in the innermost team */
    struct share *as_worker;  /* in the latest team that another thread started */
    uint32_t adoptive_region; /* the one that was open in that thread, or 0 */
    uint32_t team_count;      /* of those that this thread has defined */
    volatile bool is_waiting; /* or idle, if it is inside the OpenMP library */
    struct clock_reading last_reading;
    uint64_t random;
    uint64_t walk_ns; /* when the stack of a region was last walked */
    struct share *buckets[SHARE_BUCKETS];
};

/* The team that the thread is now a worker of, or 0. */
static inline uint32_t membership_team(const struct membership *membership)
{
    const struct share *share = membership->as_worker;

    return share && share->raw.phase != RAW_PHASE_NONE && *share->team_start ? share->raw.team : 0;
}

static inline bool membership_is_idle(const struct membership *membership)
{
    return membership->as_worker && membership->is_waiting && !membership_team(membership);
}

#endif
