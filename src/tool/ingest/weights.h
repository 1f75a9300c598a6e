/* What the two ways to weigh samples share. A sample says where a thread was; the thread's clock
 * around it says for how long. Time that no sample nearby can stand for stays unplaced. */
#ifndef SONDE_INGEST_WEIGHTS_H
#define SONDE_INGEST_WEIGHTS_H

#include "tool/ingest/state.h"

/* A thread that ran for fewer grains than this is short. */
enum { SHORT_THREAD_GRAINS = 4 };

/* A thread's CPU time, as it is shared out. */
struct balance {
    uint64_t due_ns;      /* what its own samples must add up to */
    uint64_t measured_ns; /* its CPU time, less its set-up and what is known to be lost */
    uint32_t pool; /* threads with one start routine and creator's stack, or of one program */
    bool is_short;
    double perf_ns, fair_ns; /* if so, its samples by perf as taken, and all as weighed */
};

struct weighing {
    struct ingest *ingest;
    size_t sample_count; /* those that were taken; derived ones follow */
    double period_ns;
    double grain_ns; /* the CPU time between two samples by the tick */
    struct balance *balances;
    uint32_t pool_count;
};

/* Each gives the samples of its kind of thread their fair weights, and takes off the threads' dues
 * what it hands to other rows. */
void weigh_long_threads(struct weighing *weighing);
void weigh_short_threads(struct weighing *weighing);

static inline void weighing_scale(struct sample *sample, double factor)
{
    double weight_ns = (double)sample->weight_ns * factor + 0.5;

    sample->weight_ns = weight_ns < (double)MOST_NS ? (uint64_t)weight_ns : MOST_NS;
}

/* Moves up to `weight_ns` of the thread's due to the row `name`, at that moment. */
void weighing_leave_unplaced(struct weighing *weighing, uint32_t thread, const char *name,
                             double weight_ns, uint64_t time_ns);

/* Moves it to the stack of another thread's sample, as an estimate. */
void weighing_borrow(struct weighing *weighing, uint32_t thread, struct sample lender,
                     double weight_ns);

#endif
