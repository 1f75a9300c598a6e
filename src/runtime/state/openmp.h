/* A thread's place in OpenMP's teams. A signal handler on that thread may read it. */
#ifndef SONDE_STATE_OPENMP_H
#define SONDE_STATE_OPENMP_H

#include "common/stream/openmp_record.h"

#include <stdbool.h>

enum { SHARE_BUCKETS = 64 };

/* The whole of it is a record in the stream. When a region ends, its workers are inside the
 * OpenMP library and learn nothing of it, so the thread that started it closes their shares. */
struct share {
    struct raw_share raw;
    struct team *team;
    struct share *next_member, *next_in_bucket;
    uint64_t key;
    uint64_t joined;        /* this instance */
    uint64_t settled_ticks; /* at barriers that it has passed */
    uint32_t size, barriers;
};

struct membership {
    struct share *current;    /* in the innermost team */
    struct share *as_worker;  /* in the latest team that another thread started */
    uint32_t adoptive_region; /* the one that was open in that thread, or 0 */
    uint32_t team_count;      /* of those that this thread has defined */
    volatile bool is_waiting; /* or idle, if it is inside the OpenMP library */
    struct share *buckets[SHARE_BUCKETS];
};

/* The team that the thread is now a worker of, or 0. */
static inline uint32_t membership_team(const struct membership *membership)
{
    const struct share *share = membership->as_worker;

    return share && share->raw.phase != RAW_PHASE_NONE ? share->raw.team : 0;
}

static inline bool membership_is_idle(const struct membership *membership)
{
    return membership->as_worker && membership->is_waiting && !membership_team(membership);
}

#endif
