/* Reads a translated thread's totals without its help: from another thread, or from a signal
 * handler that must change nothing. */
#ifndef SONDE_EXACT_WATCH_H
#define SONDE_EXACT_WATCH_H

#include "exact/context.h"

#include <time.h>

struct watched {
    const struct context *context;
    uint32_t serial;
    clockid_t clock;
    struct exact_counts bias; /* what exact_read gives beyond the sum of the counters */
    /* When the totals were last seen to grow. */
    int64_t instructions;
    uint64_t cpu_ns;
};

/* Call in a translated thread, to watch it. */
void watch_caller(struct watched *watched);

/* Whether it is the caller, or was before a fork. */
bool watch_is_of_caller(const struct watched *watched);

/* Gives the totals of exact_read, and sets `trouble`. Returns 0, -ESRCH if the thread has ended,
 * or -EINPROGRESS if they lag, as they do while a loop keeps its counter in a register. */
int watch_read(struct watched *watched, struct exact_counts *counts, enum exact_trouble *trouble);

#endif
