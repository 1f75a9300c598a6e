/* Finds a thread's records of OpenMP teams, and makes them on first use. */
#ifndef SONDE_OPENMP_SHARES_H
#define SONDE_OPENMP_SHARES_H

#include "runtime/core/thread.h"
#include "runtime/openmp/teams.h"

/* Never freed. At most one instance runs at a time. */
struct team {
    uint32_t number, level;
    uint32_t region;      /* the sonde region around it, or 0 */
    struct share *leader; /* of the thread that starts it */
    struct share *outer;  /* that thread's share in the team around, or NULL */
    uint64_t slice;       /* in the trace */
    struct share *_Atomic workers;
    /* Barriers take turns, so that none is overwritten before all have read it. */
    _Atomic uint64_t last_arrivals[2];
};

/* The team that the caller would start here and now. Both give NULL if there is no space. */
struct team *shares_team(struct thread *thread, struct team_site site);
struct share *shares_of_worker(struct thread *thread, struct team *team);

#endif
