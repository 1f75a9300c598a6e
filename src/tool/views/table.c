#include "tool/views/table.h"

#include "common/base/alloc.h"
#include "common/base/walk.h"

#include <string.h>

const char *source_name(enum source source)
{
    static const char *const names[SOURCE_COUNT] = {
        "sampled", "kernel",   "hardware",  "exact", "program",
        "timed",   "estimate", "perturbed", "mixed",
    };

    return names[source];
}

size_t table_add_columns(struct table *table, const struct column *columns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(&table->columns, columns[i]);
    return table->columns.count - count;
}

size_t table_find_column(const struct table *table, const char *name)
{
    VEC_EACH(column, &table->columns)
        if (column->key && strcmp(column->key, name) == 0)
            return (size_t)(column - table->columns.items);
    VEC_EACH(column, &table->columns)
        if (column->title && strcasecmp(column->title, name) == 0)
            return (size_t)(column - table->columns.items);
    return NONE;
}

union cell *table_add_row(struct table *table, uint32_t parent)
{
    uint32_t depth = parent == NONE ? 0 : table->rows.items[parent].depth + 1;

    VEC_PUSH(&table->rows, (struct row){.parent = parent, .depth = depth});
    for (size_t i = 0; i < table->columns.count; i++)
        VEC_PUSH(&table->cells, CELL_ABSENT);
    return table_cells(table, table->rows.count - 1);
}

static int compare_lists(const char *const *a, const char *const *b)
{
    while (*a && *b && strcmp(*a, *b) == 0)
        a++, b++;
    return *a && *b ? strcmp(*a, *b) : COMPARE(*a != NULL, *b != NULL);
}

/* Absent cells come last. */
static int compare_cells(enum column_type type, union cell a, union cell b)
{
    if (cell_is_absent(a) || cell_is_absent(b))
        return COMPARE(cell_is_absent(a), cell_is_absent(b));
    switch (type) {
    case COLUMN_TEXT:
    case COLUMN_PATH:
        return strcmp(a.text, b.text);
    case COLUMN_LIST:
        return compare_lists(a.list, b.list);
    case COLUMN_ID:
    case COLUMN_FLAG:
    case COLUMN_MOMENT:
        return COMPARE(a.whole, b.whole);
    case COLUMN_SECONDS:
    case COLUMN_DURATION:
    case COLUMN_COUNT:
        return COMPARE(b.whole, a.whole);
    case COLUMN_NUMERAL:
        return COMPARE(strtold(b.text, NULL), strtold(a.text, NULL));
    default:
        return COMPARE(b.real, a.real);
    }
}

/* Holds its cell, so that sorting does not wander over the whole table. */
struct ranked_row {
    union cell cell;
    uint32_t row;
    uint8_t group;
};

static int compare_ranks(const void *left, const void *right, void *column)
{
    const struct ranked_row *a = left, *b = right;
    int order = compare_cells(((const struct column *)column)->type, a->cell, b->cell);

    return order ? order : COMPARE(a->row, b->row);
}

static struct ranked_row *rank_rows(const struct table *table)
{
    struct ranked_row *ranks = alloc_array(table->rows.count, sizeof *ranks);

    for (uint32_t row = 0; row < table->rows.count; row++)
        ranks[row] = (struct ranked_row){table_cells(table, row)[table->sort_column], row,
                                         table->rows.items[row].group};
    qsort_r(ranks, table->rows.count, sizeof *ranks, compare_ranks,
            &table->columns.items[table->sort_column]);
    return ranks;
}

/* Takes rows by rank, each with its ancestors, or as many of the upper ones as there is room for.
 */
static bool *choose_rows(const struct table *table, const struct ranked_row *ranks, size_t room)
{
    const struct row *rows = table->rows.items;
    bool *chosen = alloc_array(table->rows.count, sizeof *chosen);

    for (size_t i = 0; i < table->rows.count && room; i++) {
        size_t missing = 0;
        for (uint32_t row = ranks[i].row; row != NONE && !chosen[row]; row = rows[row].parent)
            missing++;
        for (uint32_t row = ranks[i].row; missing; row = rows[row].parent, missing--) {
            if (missing <= room) {
                chosen[row] = true;
                room--;
            }
        }
    }
    return chosen;
}

static void link_rows(const struct table *table, size_t limit, struct walk *walk)
{
    struct ranked_row *ranks = rank_rows(table);
    bool *chosen = choose_rows(table, ranks, limit ? limit : table->rows.count);
    int last_group = 0;

    VEC_EACH(row, &table->rows)
        if (row->group > last_group)
            last_group = row->group;
    for (int group = last_group; group >= 0; group--)
        for (size_t i = table->rows.count; i-- > 0;)
            if (ranks[i].group == group && chosen[ranks[i].row])
                walk_prepend(walk, table->rows.items[ranks[i].row].parent, ranks[i].row);
    free(chosen);
    free(ranks);
}

/* Moves each row to its place, which no other row has. */
static void permute_rows(struct table *table, uint32_t *places)
{
    for (uint32_t row = 0; row < table->rows.count; row++) {
        while (places[row] != NONE && places[row] != row) {
            uint32_t other = places[row];
            union cell *here = table_cells(table, row), *there = table_cells(table, other);
            struct row moved = table->rows.items[row];

            for (size_t i = 0; i < table->columns.count; i++) {
                union cell cell = here[i];
                here[i] = there[i];
                there[i] = cell;
            }
            table->rows.items[row] = table->rows.items[other];
            table->rows.items[other] = moved;
            places[row] = places[other];
            places[other] = other;
        }
    }
}

void table_arrange(struct table *table, size_t limit)
{
    uint32_t *places = alloc_array(table->rows.count, sizeof *places);
    uint32_t kept = 0;
    struct walk walk;

    memset(places, 0xff, table->rows.count * sizeof *places);
    walk_init(&walk, table->rows.count);
    link_rows(table, limit, &walk);
    while (walk_next(&walk)) {
        if (walk.leaving)
            continue;
        struct row *row = &table->rows.items[walk.node];
        places[walk.node] = kept++;
        if (row->parent != NONE)
            row->parent = places[row->parent];
    }
    walk_free(&walk);
    permute_rows(table, places);
    free(places);
    table->left_out += table->rows.count - kept;
    table->rows.count = kept;
    table->cells.count = kept * table->columns.count;
}

void table_free(struct table *table)
{
    if (table->annex)
        table_free(table->annex);
    free(table->annex);
    VEC_FREE(&table->columns);
    VEC_FREE(&table->rows);
    VEC_FREE(&table->cells);
    arena_free(&table->text);
    *table = (struct table){0};
}
