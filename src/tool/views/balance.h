/* Splits each rank's time between MPI_Init and MPI_Finalize into useful time and MPI. */
#ifndef SONDE_VIEWS_BALANCE_H
#define SONDE_VIEWS_BALANCE_H

#include "tool/views/rank_list.h"

/* Of the whole rank, whatever else the filter says. */
struct rank_time {
    uint64_t wall_ns, useful_ns, mpi_ns; /* the first is the sum of the others */
    uint64_t computing_cpu_ns;           /* sampled, in all its threads */
};

struct balance {
    struct rank_list list;   /* the measured ranks */
    struct rank_time *times; /* beside them */
    uint64_t run_ns;         /* the greatest `wall_ns` */
    uint64_t mean_useful_ns;
    uint32_t busiest, idlest; /* places in the list, by useful time; 0 if it is empty */
};

/* NAN where there is no time to divide by. */
struct efficiencies {
    double load_balance, communication, parallel;
};

/* Empty if the filter passes only a part of a rank's time, since MPI's timers cover all of it. */
struct balance balance_of(const struct selection *selection);
struct efficiencies balance_efficiencies(const struct balance *balance);
void balance_free(struct balance *balance);

/* Whether the call lies between MPI_Init and MPI_Finalize, and is neither of them. */
bool balance_counts_call(const struct mpi_call *call);

/* By stack, for the caller to free: whether it is known code that is not a parallel run time's. */
bool *balance_working_stacks(const struct profile *profile);

static inline bool balance_is_computing(const struct rank *rank, const struct sample *sample,
                                        const bool *working_stacks)
{
    return !(sample->flags & SAMPLE_MPI) && sample->time_ns >= rank->init_ns &&
           sample->time_ns < rank->finalize_ns && working_stacks[sample->stack];
}

#endif
