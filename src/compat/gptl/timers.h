/* GPTL's view of the call-path trees: one timer for each name and thread index. */
#ifndef SONDE_GPTL_TIMERS_H
#define SONDE_GPTL_TIMERS_H

#include "compat/gptl/meters.h"

/* Of the calls that have ended. Zeroed totals are empty. */
struct gptl_totals {
    uint64_t calls, recursive_calls; /* the first includes the second */
    uint64_t ticks, least, greatest;
    uint64_t latest_ticks, latest_end;
    bool is_running;
    bool was_left_running; /* a call never ended, and is not counted */
    int64_t metered[GPTL_METERED_MOST];
};

struct gptl_timer {
    const char *name; /* lasts for good */
    struct gptl_totals totals;
    uint64_t first_start;
    size_t parent_count;
};

/* One timer was started directly inside another. */
struct gptl_link {
    size_t parent, child; /* places in `timers`; the parent is `timer_count` at the top level */
    uint64_t calls, first_start;
};

struct gptl_thread {
    struct gptl_timer *timers; /* in order of first use */
    struct gptl_timer **by_name;
    struct gptl_link *links; /* by child, then in order of first use */
    size_t timer_count, link_count, path_count;
    bool has_crossed;
};

void gptl_totals_add(struct gptl_totals *sum, const struct gptl_totals *part);

/* False if that thread has no such timer. Allocates nothing. */
bool gptl_totals_of(const char *name, int index, struct gptl_totals *totals);

/* Copies all the timers of one index. False if there is no memory; free it either way. */
bool gptl_thread_read(struct gptl_thread *thread, int index);
void gptl_thread_free(struct gptl_thread *thread);

/* NULL if there is none. */
struct gptl_timer *gptl_thread_find(const struct gptl_thread *thread, const char *name);

#endif
