/* All that a result measured, by call stack, thread and region: the rows of a stack export. */
#ifndef SONDE_EXPORT_LEDGER_H
#define SONDE_EXPORT_LEDGER_H

#include "tool/views/wall_selection.h"

enum { LEDGER_MOST_COLUMNS = 13 };

struct ledger_column {
    const char *name, *unit;
};

struct ledger_key {
    uint32_t callers; /* a stack, or NONE */
    uint32_t location;
    uint32_t thread; /* or NONE */
    uint32_t region; /* as in a sample */
};

struct ledger_row {
    struct ledger_key key;
    int64_t values[LEDGER_MOST_COLUMNS];
};

/* It must not be moved. */
struct ledger {
    const struct profile *profile; /* the result's, with frames for its waits */
    VEC(struct ledger_column) columns;
    size_t chosen; /* the column that was asked for, or the one that suits the result */
    VEC(struct ledger_row) rows;
    const char **function_names; /* with parameters only where they tell overloads apart */

    struct bytes_map row_of_key;
    struct wall_selection wall;
};

/* `metric` names a column, or is NULL. On failure there is nothing to free. */
int ledger_make(const struct profile *profile, const char *metric, struct ledger *ledger,
                struct error *error);
void ledger_free(struct ledger *ledger);

#endif
