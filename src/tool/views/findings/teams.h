/* The threads of a process that start in one function of the user's. A run time such as Java's
 * starts threads of all kinds in one. */
#ifndef SONDE_VIEWS_FINDINGS_TEAMS_H
#define SONDE_VIEWS_FINDINGS_TEAMS_H

#include "tool/views/findings/inquiry.h"

struct team {
    uint32_t entry, size, busiest;
    uint64_t first_start_ns, last_start_ns, last_end_ns;
    double working_ns, runnable_ns; /* sums */
};

struct teams {
    VEC(struct team) list;
    uint32_t *of_thread; /* NONE for OpenMP's threads, and those with no such function */
};

struct teams teams_find(const struct inquiry *inquiry);
void teams_free(struct teams *teams);

#endif
