/* Counts of events as cells, and as further columns of the views of threads and regions. */
#ifndef SONDE_VIEWS_EVENT_COLUMNS_H
#define SONDE_VIEWS_EVENT_COLUMNS_H

#include "tool/result/count_totals.h"
#include "tool/views/selection.h"
#include "tool/views/table.h"

enum source event_source(const struct profile *profile, const struct event *event);
/* For a COLUMN_NUMERAL. */
union cell event_cell(struct table *table, const struct event *event,
                      const struct count_total *total);

enum event_rows { EVENTS_BY_THREAD, EVENTS_BY_REGION };

struct event_columns {
    const struct profile *profile;
    struct table *table;
    VEC(uint32_t) events;
    size_t first_column;
    struct count_total *totals; /* by thread or path, then by column */
};

/* Adds a column for each event that such rows have, then those that say which values are scaled
 * or incomplete. Under filters that counts cannot follow, it adds none. */
struct event_columns event_columns_add(const struct selection *selection, enum event_rows rows,
                                       struct table *table);
/* `index` is that of the row's thread or path. */
void event_columns_fill(const struct event_columns *columns, union cell *row, uint32_t index);
void event_columns_free(struct event_columns *columns);

#endif
