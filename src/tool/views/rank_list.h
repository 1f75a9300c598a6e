/* The ranks of an MPI job that a selection holds. */
#ifndef SONDE_VIEWS_RANK_LIST_H
#define SONDE_VIEWS_RANK_LIST_H

#include "tool/views/selection.h"

/* What a view of MPI says of a result that has none. */
#define NO_JOB "The program was no MPI job, or it never called MPI_Init."

enum rank_need { RANKS_SAMPLED, RANKS_MEASURED };

struct rank_list {
    VEC(const struct rank *) ranks; /* by rising number; none is missing */
    uint32_t *place_of_thread; /* in `ranks`, or NONE; also for a thread that is filtered out */
};

struct rank_list rank_list_of(const struct selection *selection, enum rank_need need);
void rank_list_free(struct rank_list *list);

/* Sets a flag for each number in a list such as "0,4-7,12-". */
int rank_numbers_parse(const char *list, bool *chosen, uint32_t count, struct error *error);

/* By number, for the caller to free: whether the rank is selected and in this state. */
bool *rank_numbers_in_state(const struct selection *selection, enum rank_state state);

static inline bool rank_is_measured(const struct rank *rank)
{
    return rank->state == RANK_FINISHED || rank->state == RANK_ENDED_EARLY;
}

/* How many different hosts the selected ranks ran on. */
size_t rank_list_count_hosts(const struct selection *selection);

#endif
