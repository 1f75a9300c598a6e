/* Rows of figures, summed over the experiments or, in a comparison, kept apart for each. */
#ifndef SONDE_GPROFNG_SHEET_H
#define SONDE_GPROFNG_SHEET_H

#include "tool/gprofng/state.h"
#include "tool/views/tally.h"

/* Of one experiment in a comparison; else of all. An attributed figure is an inclusive one. */
struct figures {
    uint64_t of[MEASURED_QUANTITIES][ATTRIBUTED];
};

struct sheet_row {
    const char *name;
    struct figures *figures;     /* one for each group */
    const struct loaded *loaded; /* with `function`, where it was first met; NULL for no code */
    uint32_t function;
    uint64_t address;
    uint32_t from, to; /* for calls */
};

enum { TOTAL_ROW = 0 };

struct sheet {
    const struct display *display;
    unsigned quantities; /* those to sum: at first, those that are shown or sorted by */
    size_t groups;
    VEC(struct sheet_row) rows;
    struct bytes_map by_key;
    struct arena memory;
};

struct row_order {
    VEC(uint32_t) rows;
};

struct sheet sheet_open(const struct display *display);
void sheet_close(struct sheet *sheet);

/* The key's row. A new one has no name yet. */
uint32_t sheet_row(struct sheet *sheet, const void *key, size_t size);

static inline uint64_t figure_of(const struct figures *figures, struct shown_metric metric)
{
    return figures->of[metric.quantity][metric.flavour != EXCLUSIVE];
}

/* Gives a frame's row, or NONE. */
typedef uint32_t frame_row(struct sheet *sheet, const struct loaded *loaded,
                           struct placed_frame placed, void *context);
void sheet_add_stacks(struct sheet *sheet, const struct loaded *loaded, frame_row *row_of,
                      void *context);
typedef uint32_t share_row(struct sheet *sheet, const struct loaded *loaded, struct share share);
void sheet_add_shares(struct sheet *sheet, const struct loaded *loaded, share_row *row_of);

/* All rows but the total, sorted by `metric` in the display's direction. */
struct row_order sheet_sorted(const struct sheet *sheet, struct shown_metric metric);
/* The total and then the other rows, sorted, up to the display's limit. */
struct row_order sheet_top(const struct sheet *sheet, struct shown_metric metric);
/* The bytes of a row's function that are stored. */
uint64_t sheet_row_size(const struct sheet_row *row);

#endif
