/* Columns of exact counts, for the rows of a counted result. */
#ifndef SONDE_VIEWS_WORK_COLUMNS_H
#define SONDE_VIEWS_WORK_COLUMNS_H

#include "tool/views/selection.h"
#include "tool/views/table.h"

struct work_columns {
    const struct selection *selection;
    size_t first;
};

/* Adds nothing unless the selection has counts. Call it after the columns of times: counts then
 * order the rows, and take their place in text. */
struct work_columns work_columns_add(struct table *table, const struct selection *selection);

/* Takes the whole row. `work` is the function's, or that of a part of it. */
void work_columns_fill(const struct work_columns *columns, union cell *row, uint32_t function,
                       const struct work *work);

/* Orders the rows by their columns of a place, so that rows with equal counts stand alike in every
 * run. */
void work_columns_settle_ties(struct table *table, size_t place);

#endif
