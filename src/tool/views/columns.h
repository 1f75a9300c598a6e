/* Groups of columns that several views share. Each `add` returns the index of the group's first
 * column, and each `fill` takes a row's cells from that index on. */
#ifndef SONDE_VIEWS_COLUMNS_H
#define SONDE_VIEWS_COLUMNS_H

#include "tool/views/table.h"
#include "tool/views/tally.h"

/* `estimate` if most of the selected time is one, else `sampled`. */
enum source columns_time_source(const struct selection *selection);

/* A cost as a share of the selection, its parts in seconds, and a count of samples. */
enum cost_column {
    COST_PERCENT,
    COST_USER,
    COST_KERNEL,
    COST_OTHER,
    COST_ESTIMATED,
    COST_OFF_CPU, /* neither shown nor keyed if the metric is CPU time */
    COST_IDLE,    /* likewise */
    COST_SAMPLES,
    COST_COLUMNS,
};

/* Keys start with `prefix`. Text shows the percentage under `title`, and the parts if asked. */
size_t columns_add_cost(struct table *table, const struct selection *selection, const char *prefix,
                        const char *title, bool shows_parts);
void columns_fill_cost(union cell *cells, struct cost cost, uint64_t all_ns);

/* Which of a tally's two times a view is about: that one is split into user and kernel time in
 * text, stands first there, and orders the rows. */
enum emphasis { EMPHASIS_SELF, EMPHASIS_TOTAL };

struct tally_columns {
    size_t first;
    enum emphasis emphasis;
    uint64_t all_ns;
    size_t orders[2]; /* the columns that sort by the emphasised time and by the other */
};

struct tally_columns columns_add_tally(struct table *table, const struct selection *selection,
                                       enum emphasis emphasis);
/* Takes the whole row. */
void columns_fill_tally(const struct tally_columns *columns, union cell *row,
                        const struct tally *tally);
/* Orders the rows by the other time, which then settles ties. */
void columns_settle_ties(const struct tally_columns *columns, struct table *table);

/* A function's name and object, and a place in its source. */
enum place_column { PLACE_NAME, PLACE_FULL_NAME, PLACE_OBJECT, PLACE_FILE, PLACE_LINE, PLACE_TEXT };

size_t columns_add_place(struct table *table, const char *title);
void columns_fill_place(struct table *table, union cell *cells, const struct profile *profile,
                        struct frame place);
/* "file.c:12", or else the function's object, unless its name tells that already. */
union cell columns_place_text(struct table *table, const struct profile *profile,
                              struct frame place);

static inline struct frame definition_of(const struct profile *profile, uint32_t function)
{
    const struct function *defined = &profile->functions.items[function];

    return (struct frame){function, defined->file, defined->line};
}

#endif
