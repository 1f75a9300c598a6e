/* What a view builds and a renderer prints: rows of typed cells, flat or as a tree. */
#ifndef SONDE_VIEWS_TABLE_H
#define SONDE_VIEWS_TABLE_H

#include "common/base/arena.h"
#include "common/base/map.h"
#include "common/base/vec.h"

#include <stdbool.h>
#include <stdint.h>

/* Where a column's values came from. For a label, it is how the row was found. */
enum source {
    SOURCE_SAMPLED,
    SOURCE_KERNEL,
    SOURCE_HARDWARE,
    SOURCE_EXACT,
    SOURCE_PROGRAM,
    SOURCE_TIMED,
    SOURCE_ESTIMATE,
    SOURCE_PERTURBED,
    SOURCE_MIXED, /* each row names its own */
    SOURCE_COUNT,
};

enum column_type {
    /* Labels sort upwards. As text they stand to the right of the measures. */
    COLUMN_TEXT,   /* `text` */
    COLUMN_PATH,   /* `text` that says where something is */
    COLUMN_LIST,   /* `list` */
    COLUMN_ID,     /* `whole` */
    COLUMN_FLAG,   /* `whole`: 0 or 1 */
    COLUMN_MOMENT, /* `whole` nanoseconds since the run's start, shown as seconds */
    /* Measures sort downwards. */
    COLUMN_SECONDS,  /* `whole` nanoseconds */
    COLUMN_DURATION, /* the same, but text shows each in a unit that suits it */
    COLUMN_COUNT,    /* `whole` */
    COLUMN_NUMERAL,  /* `text` that spells a number: a whole one of 64 bits, or a real one */
    COLUMN_PERCENT,  /* `real`, 100 for all */
    COLUMN_REAL,     /* `real` */
};

struct column {
    const char *key;   /* in JSON, CSV and --sort; NULL for a column that only text shows */
    const char *title; /* in text; NULL for a column that text leaves out */
    enum column_type type;
    enum source source;
    bool is_spare; /* text leaves it out rather than cut names on a terminal */
};

/* Text is the user's own bytes, and must outlive the table. */
union cell {
    int64_t whole;
    double real;
    const char *text;
    const char *const *list; /* ends with NULL */
};

/* No value: null in JSON, and blank elsewhere. */
#define CELL_ABSENT ((union cell){.whole = INT64_MIN + 1})

enum row_style { ROW_PLAIN, ROW_FAINT, ROW_STRONG };

struct row {
    uint32_t parent; /* an earlier row, or NONE */
    uint32_t depth;
    uint8_t group; /* siblings sort by this first */
    uint8_t style; /* enum row_style */
};

/* A zeroed table is empty. Add every column before the first row. */
struct table {
    const char *view;
    bool is_tree;
    bool is_prose;        /* text gives each row as a paragraph: its cell under the key "text" */
    size_t tree_column;   /* the one that text indents */
    bool has_guides;      /* text draws the branches */
    size_t sort_column;   /* a view sets its default; table_arrange reads it */
    const char *legend;   /* if not NULL, text says this below the rows */
    const char *if_empty; /* if not NULL, text says this when there are none */
    struct table *annex;  /* if not NULL, JSON also has its rows, under its view's name; owned */
    VEC(struct column) columns;
    VEC(struct row) rows;
    VEC(union cell) cells;
    size_t left_out;   /* rows that table_arrange dropped */
    struct arena text; /* for text that a view makes */
};

static inline bool cell_is_absent(union cell cell)
{
    return cell.whole == CELL_ABSENT.whole;
}

static inline union cell cell_whole(uint64_t value)
{
    return (union cell){.whole = (int64_t)value};
}

/* Absent for NULL. */
static inline union cell cell_text(const char *text)
{
    return text ? (union cell){.text = text} : CELL_ABSENT;
}

static inline union cell cell_percent(uint64_t part, uint64_t all)
{
    return (union cell){.real = all ? 100.0 * (double)part / (double)all : 0};
}

static inline bool column_is_measure(const struct column *column)
{
    return column->type >= COLUMN_SECONDS;
}

static inline union cell *table_cells(const struct table *table, size_t row)
{
    return table->cells.items + row * table->columns.count;
}

const char *source_name(enum source source);

/* Returns the index of the first one added. */
size_t table_add_columns(struct table *table, const struct column *columns, size_t count);
/* By key, or by title in any letter case; NONE if there is none. */
size_t table_find_column(const struct table *table, const char *name);
/* Returns the new row's cells, all absent, which stay in place until the next row is added. */
union cell *table_add_row(struct table *table, uint32_t parent);

/* Sorts by `sort_column`, ties staying in order, and keeps the first `limit` rows (0 for all).
 * A tree keeps the first rows with their ancestors, and comes out depth first. */
void table_arrange(struct table *table, size_t limit);
void table_free(struct table *table);

#endif
