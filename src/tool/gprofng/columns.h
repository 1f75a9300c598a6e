/* A sheet's rows in gprofng's layout: columns of figures under a heading, and the name last. */
#ifndef SONDE_GPROFNG_COLUMNS_H
#define SONDE_GPROFNG_COLUMNS_H

#include "tool/gprofng/sheet.h"

enum table_form {
    FORM_LIST,    /* the metrics as they were asked for */
    FORM_LISTING, /* without size, address and a heading for the name, behind a margin */
    FORM_FLAT,    /* each quantity once, as exclusive */
    FORM_CALLS,   /* each quantity once, as attributed */
};

struct figure_column {
    struct shown_metric metric;
    size_t group;
    int value_width, width;
};

struct figure_columns {
    const struct sheet *sheet;
    enum table_form form;
    VEC(struct figure_column) list;
    const struct figures *whole; /* what percents are of: at first, the total */
};

/* `list` is for the caller to free. */
struct figure_columns columns_of(const struct sheet *sheet, enum table_form form,
                                 const struct metric_list *metrics);
void columns_print_heading(const struct figure_columns *columns);
/* `row` is NULL for no figures. `mark` is ' ', '*' for the middle function, or '#' for a hot row of
 * a listing. */
void columns_print_row(const struct figure_columns *columns, const struct sheet_row *row, char mark,
                       const char *name);

/* Seconds have three decimals, and none at all is "0.   ". */
struct metric_text amount_text(enum quantity quantity, uint64_t amount);
struct metric_text address_text(const struct sheet_row *row);

#endif
