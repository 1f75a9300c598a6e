/* Who waits for whom in an MPI job, and why. */
#ifndef SONDE_VIEWS_LATENESS_H
#define SONDE_VIEWS_LATENESS_H

#include "tool/views/balance.h"

enum lateness_cause {
    LATE_NOT,       /* no rank is late by enough to matter */
    LATE_COMPUTING, /* the busiest rank has more CPU time in `function` */
    LATE_OFF_CPU,   /* it slept, or waited for something that is not MPI */
    LATE_CROWDED,   /* it computes no more than the others, and shares a CPU with them */
};

struct lateness {
    enum lateness_cause cause;
    uint32_t function, caller; /* the second may be NONE */
    uint64_t extra_cpu_ns;     /* in `function`, over the mean of the other ranks */
    uint32_t host_ranks;       /* on the busiest rank's host */
    bool shares_cpus;          /* they are more than its CPUs */
};

/* Where one rank spent the most time in MPI. */
struct longest_wait {
    const char *call;   /* NULL if it has no calls */
    struct frame place; /* the caller and its busiest line; the function is NONE if unknown */
    uint64_t wall_ns;
};

/* The balance must hold a rank. */
struct lateness lateness_of(const struct selection *selection, const struct balance *balance);
struct longest_wait lateness_longest_wait(const struct selection *selection,
                                          const struct balance *balance, uint32_t place);

/* The function NONE stands for an unknown place. */
static inline struct frame caller_of_call(const struct selection *selection,
                                          const struct mpi_call *call)
{
    if (call->location == NONE)
        return (struct frame){NONE, NONE, 0};
    return selection->profile->frames.items[selection_frames_at(selection, call->location).first];
}

#endif
