/* How a time is spread over ranks: its mean, its least and its greatest. */
#ifndef SONDE_VIEWS_SPREAD_H
#define SONDE_VIEWS_SPREAD_H

#include "tool/views/rank_list.h"
#include "tool/views/table.h"

/* A rank with no time counts as 0. Among equals, an end is the rank with the lowest number. */
struct spread {
    uint64_t mean_ns, least_ns, greatest_ns;
    uint32_t least_rank, greatest_rank;
};

struct spreader;

/* Records, such as samples, that each give their thread's rank some time under some keys. */
struct spread_source {
    size_t record_count, key_count;
    uint32_t (*thread_of)(const void *context, size_t record); /* NONE leaves the record out */
    void (*give)(const void *context, size_t record, struct spreader *spreader);
    const void *context;
};

/* For `give`. The first sums a rank's times, and the second keeps the greatest of them. */
void spreader_add(struct spreader *spreader, size_t key, uint64_t ns);
void spreader_raise(struct spreader *spreader, size_t key, uint64_t ns);

struct spreads {
    struct spread *by_key; /* for the caller to free; NULL if no rank is selected */
    size_t rank_count;
};

struct spreads spreads_of(const struct selection *selection, enum rank_need need,
                          const struct spread_source *source);

/* Adds columns whose keys are like "rank_max_NAME_s" and "max_NAME_rank", and returns the first.
 * Text shows them only if `is_shown`. */
size_t spread_add_columns(struct table *table, const char *name, enum source source, bool is_shown);
/* Takes a row's cells from that first one on. */
void spread_fill(union cell *cells, const struct spread *spread);
/* Whether it is one of them: their values do not add up over rows. */
bool spread_has_column(const struct column *column);

#endif
