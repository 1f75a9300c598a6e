/* Times OpenMP's parallel regions, whichever library runs them. All functions act on the calling
 * thread, do nothing if it is not recorded, and keep errno. */
#ifndef SONDE_OPENMP_TEAMS_H
#define SONDE_OPENMP_TEAMS_H

#include "common/stream/openmp_record.h"
#include "runtime/core/linked_frame.h"
#include "runtime/export.h"

#include <stdbool.h>

struct team;

/* As in struct raw_team, but addresses. */
struct team_site {
    uintptr_t place, runtime;
    bool is_body;
    const struct linked_frame *frame; /* of the stand-in or callback that starts the region */
};

/* One instance: the address of its team, plus a code for its weight. Most instances of a team get
 * the same ticket. 0 if it cannot be measured; the other functions accept that. */
typedef uintptr_t team_ticket;

enum { TEAM_ROOM_BYTES = 64 };

/* For how many instances it is timed: 0 if it is only counted. */
static inline unsigned team_weight_of(team_ticket ticket)
{
    return 1U << ticket % TEAM_ROOM_BYTES >> 1;
}

/* Around a region, in the thread that starts it. */
team_ticket team_begin(const struct team_site *site) EXPORTED(team_begin);
void team_end(team_ticket ticket) EXPORTED(team_end);

/* Memory that goes with a ticket other than 0, for the caller's use. It is zeroed at first. */
void *team_room(team_ticket ticket) EXPORTED(team_room);

/* In each member, as it starts on its part. The one with index 0 began the team. A worker
 * may give a `size` of 0 unless the weight is 1. */
void team_join(team_ticket ticket, unsigned index, unsigned size) EXPORTED(team_join);
/* As a switch to the implicit barrier, and cheaper, where that is known to be the closing one. */
void team_finish(void) EXPORTED(team_finish);
/* In a worker, at any time between the end of its part and its next team. */
void team_leave(void) EXPORTED(team_leave);

/* Returns the phase before. Arriving at a barrier is a switch to its phase, and so is coming back
 * to it from a task. */
enum raw_phase team_switch(enum raw_phase phase) EXPORTED(team_switch);
/* Goes back to work. The barrier that closes a region is never passed. */
void team_pass_barrier(void) EXPORTED(team_pass_barrier);

#endif
