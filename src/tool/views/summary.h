/* The figures that head every report. */
#ifndef SONDE_VIEWS_SUMMARY_H
#define SONDE_VIEWS_SUMMARY_H

#include "tool/views/selection.h"

struct summary {
    const struct profile *profile;
    const struct selection *selection;
    uint64_t wall_ns;
    uint64_t cpu_ns;  /* the kernel's account, if it has one for the selection */
    bool cpu_is_sum;  /* it has none: `cpu_ns` is the sum of the samples */
    bool is_filtered; /* the selection is a part of the run */
    uint64_t attributed_ns;
    struct cost sampled; /* remainders included */
    double achieved_hz;  /* samples in a second of CPU time */
    size_t processes;    /* a process, and its first thread, count once however often it execs */
    size_t threads;
    const struct work *work; /* NULL unless there are exact counts of just the selection */
};

struct summary summary_of(const struct selection *selection);

/* Whether a selected thread or process that lived from `start_ns` to `end_ns`, and in which the
 * selection has this cost, belongs in a list. */
bool summary_lists(const struct selection *selection, uint64_t start_ns, uint64_t end_ns,
                   struct cost cost);

/* The names of a set of enum trigger, ending with NULL. */
const char *const *trigger_names(uint32_t triggers);

#endif
