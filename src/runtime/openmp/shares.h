/* Finds a thread's records of OpenMP teams, and makes them on first use. */
#ifndef SONDE_OPENMP_SHARES_H
#define SONDE_OPENMP_SHARES_H

#include "runtime/core/thread.h"
#include "runtime/openmp/teams.h"

enum { SEATS_IN_A_ROW = 15 };

/* The members' shares, by their indexes. */
struct seats {
    struct share *_Atomic shares[SEATS_IN_A_ROW];
    struct seats *_Atomic next;
};

/* Never freed. At most one instance runs at a time. A cache line that moves between cores takes
 * a fifth of the time of an empty region, so no instance writes to one that workers read. */
struct team {
    uint32_t number, level;
    uint32_t region;           /* the sonde region around it, or 0 */
    struct share *leader;      /* of the thread that starts it */
    uint64_t short_span, tick; /* HOT_SHORT_SPAN_NS and the scheduler's tick, on the region clock */
    struct seats seats;
    _Alignas(TEAM_ROOM_BYTES) char rooms[2][TEAM_ROOM_BYTES]; /* for counted and timed instances */

    /* Barriers take turns, so that none is overwritten before all have read it. */
    _Alignas(64) _Atomic uint64_t last_arrivals[2];

    /* The leader's own. */
    _Alignas(64) struct share *outer; /* its share in the team around, or NULL */
    uint64_t slice;                   /* in the trace */
    struct clock_reading span;
    struct pace pace;
    uint32_t skips, weight_bits; /* one instance in 2 to that power is timed */
};

/* The team that the caller would start here and now. These give NULL if there is no space. */
struct team *shares_team(struct thread *thread, const struct team_site *site);
struct share *_Atomic *shares_seat(struct team *team, unsigned index);
struct share *shares_of_worker(struct thread *thread, struct team *team);

#endif
