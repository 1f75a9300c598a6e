/* The selected waits, summed by the place in the program that made them. */
#ifndef SONDE_VIEWS_WAIT_SITES_H
#define SONDE_VIEWS_WAIT_SITES_H

#include "tool/views/wall_split.h"

enum { MOST_NAMED_WAITERS = 16 };

struct wait_site {
    struct wait_total sum;       /* its kind, call and object are those of the first wait */
    struct frame caller, holder; /* a function is NONE if it is unknown */
    uint64_t idle_ns;            /* a part of the blocked time */
    uint64_t active_ns;          /* the wall time that is not idle */
    bool is_for_lock, is_for_interpreter;
    uint32_t objects, threads; /* how many different ones */
    uint32_t first_threads[MOST_NAMED_WAITERS];
};

struct wait_sites {
    VEC(struct wait_site) list;
};

enum site_grouping {
    SITES_OF_WAITS, /* by call, calling line and holder */
    SITES_OF_IO,    /* input and output only: by call, calling line and file */
};

struct wait_sites wait_sites_of(const struct selection *selection, enum site_grouping grouping);

/* The columns that the `waits` and `io` views start with. */
enum site_column {
    SITE_KIND,
    SITE_CALL,
    SITE_CALLER,
    SITE_OBJECT,
    SITE_FILE,
    SITE_LINE,
    SITE_PLACE,
    SITE_WALL,
    SITE_BLOCKED,
    SITE_CALLS,
    SITE_OPEN_CALLS,
    SITE_IS_ESTIMATE,
    SITE_ACTIVE, /* only orders the rows */
    SITE_COLUMNS,
};

/* Also sets the order, and `if_empty`: `if_none` unless the result or the filter is the cause. */
void wait_sites_begin_table(const struct selection *selection, const char *if_none,
                            struct table *table);
union cell *wait_sites_add_row(const struct profile *profile, const struct wait_site *site,
                               struct table *table);

#endif
