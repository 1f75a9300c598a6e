/* The sets that count the run's events in one thread. */
#ifndef SONDE_COUNTING_THREAD_SETS_H
#define SONDE_COUNTING_THREAD_SETS_H

#include "common/stream/count_record.h"
#include "runtime/counters/counters.h"

/* Perf events are apart, so that the others do not fail with them. */
enum { SET_PLAIN, SET_PERF, SET_EXACT, SETS };

struct thread_sets {
    struct counter_set *sets[SETS];
    int errors[SETS]; /* the errno for a set that is NULL */
};

/* Finds the sources of the run's events. */
void thread_sets_init(void);

/* Counts the caller, as far as that leaves the program its locked memory. */
void thread_sets_open(struct thread_sets *sets);
void thread_sets_close(struct thread_sets *sets);

/* Fills in a count for each of the run's events; software-defined ones stay unknown. */
void thread_sets_read(struct thread_sets *sets, struct raw_count *counts);

#endif
