/* The rows and columns of GPTL's reports. Scripts split them at blanks and go by position, so a
 * heading is one word and no cell is empty. */
#ifndef SONDE_GPTL_TABLE_H
#define SONDE_GPTL_TABLE_H

#include "compat/gptl/timers.h"

#include <stdio.h>

enum { GPTL_COLUMNS_MOST = 40, GPTL_HEADING_BYTES = 48 };

struct gptl_cell {
    const struct gptl_table *table;
    const struct gptl_totals *totals;
    int argument; /* the column's own, such as a place in `metered` */
};

/* Prints a blank and eight characters. */
typedef void gptl_cell_printer(FILE *out, struct gptl_cell cell);

struct gptl_table {
    double seconds_per_tick;
    uint64_t whole_ticks;          /* what percentages are of */
    double self_cost, parent_cost; /* of one timed call, in seconds */
    int column_count;
    struct gptl_column {
        char heading[GPTL_HEADING_BYTES];
        gptl_cell_printer *print;
        int argument;
    } columns[GPTL_COLUMNS_MOST];
};

void gptl_table_add(struct gptl_table *table, const char *heading, gptl_cell_printer *print,
                    int argument);

/* Each finishes a line. */
void gptl_print_headings(FILE *out, const struct gptl_table *table);
void gptl_print_cells(FILE *out, const struct gptl_table *table, const struct gptl_totals *totals);

/* A count in eight characters. */
void gptl_print_count(FILE *out, uint64_t count);

/* A name with its control characters spelled, padded to `width`; and the width that it needs. */
void gptl_print_name(FILE *out, const char *name, int width);
int gptl_name_width(const char *name);

#endif
