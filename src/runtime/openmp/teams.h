/* Times OpenMP's parallel regions, whichever library runs them. All functions act on the calling
 * thread, do nothing if it is not recorded, and keep errno. */
#ifndef SONDE_OPENMP_TEAMS_H
#define SONDE_OPENMP_TEAMS_H

#include "common/stream/openmp_record.h"
#include "runtime/export.h"

#include <stdbool.h>

struct team;

/* As in struct raw_team, but addresses. */
struct team_site {
    uintptr_t place, runtime;
    bool is_body;
};

/* Around a region, in the thread that starts it. NULL if this instance cannot be measured; the
 * other functions accept that. */
struct team *team_begin(struct team_site site) EXPORTED(team_begin);
void team_end(struct team *team) EXPORTED(team_end);

/* In each member, as it starts on its part. The one with index 0 began the team. */
void team_join(struct team *team, unsigned index, unsigned size) EXPORTED(team_join);
/* In a worker, at any time between the end of its part and its next team. */
void team_leave(void) EXPORTED(team_leave);

/* Returns the phase before. Arriving at a barrier is a switch to its phase, and so is coming back
 * to it from a task. */
enum raw_phase team_switch(enum raw_phase phase) EXPORTED(team_switch);
/* Both go back to work. The barrier that closes a region is never passed. */
void team_pass_barrier(void) EXPORTED(team_pass_barrier);
void team_get_lock(void) EXPORTED(team_get_lock);

#endif
