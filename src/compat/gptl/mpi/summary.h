/* Statistics of the timers over some ranks. Two summaries merge into one of the same form, so its
 * size follows the number of names, not of ranks. */
#ifndef SONDE_GPTL_MPI_SUMMARY_H
#define SONDE_GPTL_MPI_SUMMARY_H

#include "compat/gptl/events/choice.h"
#include "compat/gptl/mpi/binding.h"
#include "compat/gptl/state.h"

#include <stdio.h>

struct gptl_extreme {
    double value;
    int rank, thread;
};

/* Over all threads of all ranks. A tie goes to the lowest rank, and there to the lowest thread. */
struct gptl_range {
    bool has_values;
    struct gptl_extreme greatest, least;
};

struct gptl_summary_row {
    char name[GPTL_NAME_MOST + 1];
    int first_rank, first_place; /* the order of printing */
    int rank_count;
    int running_rank; /* the lowest on which a call has not ended, or -1 */
    uint64_t calls;
    double mean, squares; /* of each rank's slowest thread; the summed squares of deviations */
    struct gptl_range wall, events[GPTL_EVENTS_MOST];
    bool lacks_counts; /* some thread could not read its counters */
};

struct gptl_summary_head {
    uint64_t row_count;
    int rank_count;
    int missing_count, first_missing; /* ranks that could not give their timers */
    bool is_threaded;
    bool is_broken; /* rows were lost on the way */
    bool has_dropped_events;
    int event_count;
    char events[GPTL_EVENTS_MOST][COUNTER_NAME_BYTES];
};

struct gptl_summary {
    struct gptl_summary_head head;
    struct gptl_summary_row *rows; /* by name; the owner frees them */
};

/* This process's own. Returns NULL, or else why the rank is counted as missing. */
const char *gptl_summary_read(struct gptl_summary *summary, int rank);

/* Adds a part that covers higher ranks, and whose rows are changed. */
void gptl_summary_merge(struct gptl_summary *summary, struct gptl_summary *part);

/* Collective: rank 0's summary comes to cover the team. */
void gptl_summary_reduce(struct gptl_summary *summary, const struct gptl_binding *mpi,
                         const struct gptl_team *team);

/* A gptl_printer for a summary, whose rows it reorders. */
bool gptl_summary_print(FILE *out, void *context);

#endif
