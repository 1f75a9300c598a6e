/* The columns of a process's report. */
#ifndef SONDE_GPTL_REPORT_COLUMNS_H
#define SONDE_GPTL_REPORT_COLUMNS_H

#include "compat/gptl/table.h"

/* Chooses the columns that the options ask for. `first` is the process's first timer, or NULL. */
void gptl_table_init(struct gptl_table *table, const struct gptl_timer *first);

/* What these calls cost at least, in seconds. */
double gptl_overhead(const struct gptl_table *table, const struct gptl_totals *totals);

#endif
