/* Changes as a table. */
#include "common/base/alloc.h"
#include "tool/diff/changes.h"

#include <math.h>
#include <string.h>

enum { NAME, PLACE, VERDICT, CHANGE, PERCENT, SELF_A, SELF_B, NOISE, TOTAL_A, TOTAL_B, CALLS_A };

static void add_columns(const struct changes *changes, struct table *table)
{
    bool exact = changes->is_exact, regions = changes->is_of_regions;
    enum source source = exact ? SOURCE_EXACT : regions ? SOURCE_TIMED : SOURCE_SAMPLED;
    enum column_type type = exact ? COLUMN_COUNT : COLUMN_SECONDS;
    const struct column place[] = {{"object", "Object", COLUMN_PATH, source, true},
                                   {"path", "Region", COLUMN_LIST, source, false}};
    const struct column columns[] = {
        [NAME] = {"name", regions ? NULL : "Function", COLUMN_TEXT, source, false},
        [PLACE] = place[regions],
        [VERDICT] = {"verdict", "Verdict", COLUMN_TEXT, source, false},
        [CHANGE] = {exact ? "change" : "change_s", exact ? "Change" : "Change s", type, source,
                    false},
        [PERCENT] = {"change_percent", "Of A", COLUMN_PERCENT, source, true},
        [SELF_A] = {exact ? "a" : "a_self_s", exact ? "A" : "Self A", type, source, false},
        [SELF_B] = {exact ? "b" : "b_self_s", exact ? "B" : "Self B", type, source, false},
        [NOISE] = {"noise_s", "Noise", type, SOURCE_ESTIMATE, false},
        [TOTAL_A] = {"a_total_s", NULL, type, source, false},
        [TOTAL_B] = {"b_total_s", NULL, type, source, false},
        [CALLS_A] = {"a_calls", "Calls A", COLUMN_COUNT, source, true},
        {"b_calls", "Calls B", COLUMN_COUNT, source, true},
    };

    table_add_columns(table, columns, exact ? NOISE : regions ? COUNT_OF(columns) : CALLS_A);
}

static const char *verdict_word(const struct changes *changes, const struct change *row)
{
    static const char *const words[] = {
        [JUDGED_SHARED] = "shared", [JUDGED_NOISE] = "noise", [JUDGED_SAME] = "same"};

    if (row->judgement != JUDGED_REAL)
        return words[row->judgement];
    if (changes->is_exact)
        return change_amount(row) > 0 ? "more" : "fewer";
    return change_amount(row) > 0 ? "slower" : "faster";
}

static const char *object_text(struct table *table, const struct change *row)
{
    const char *a = row->object[SIDE_A], *b = row->object[SIDE_B];

    if (a && b && strcmp(a, b) != 0)
        return arena_format(&table->text, "%s -> %s", a, b);
    return a ? a : b;
}

static void add_row(const struct changes *changes, const struct change *row, struct table *table)
{
    union cell *cells = table_add_row(table, NONE);
    int64_t runs = (int64_t)changes->run_count;

    VEC_LAST(&table->rows)->style = row->judgement == JUDGED_REAL ? ROW_PLAIN : ROW_FAINT;
    cells[NAME] = cell_text(row->name);
    cells[PLACE] = row->path ? (union cell){.list = row->path} : cell_text(object_text(table, row));
    cells[VERDICT] = cell_text(verdict_word(changes, row));
    cells[CHANGE].whole = row->self[SIDE_B] / runs - row->self[SIDE_A] / runs;
    if (row->self[SIDE_A])
        cells[PERCENT].real = 100 * (double)change_amount(row) / (double)row->self[SIDE_A];
    for (enum side side = 0; side < SIDES; side++) {
        cells[SELF_A + side].whole = row->self[side] / runs;
        if (table->columns.count > TOTAL_A)
            cells[TOTAL_A + side].whole = row->total[side] / runs;
        if (table->columns.count > CALLS_A)
            cells[CALLS_A + side].whole = row->calls[side] / runs;
    }
    if (table->columns.count > NOISE)
        cells[NOISE].whole = llround(row->noise) / runs;
}

void changes_tabulate(const struct changes *changes, size_t limit, struct table *table)
{
    table->view = changes->is_of_regions ? "regions" : "functions";
    add_columns(changes, table);
    VEC_EACH(row, &changes->rows) {
        if (limit && table->rows.count == limit)
            table->left_out++;
        else
            add_row(changes, row, table);
    }
}

void changes_tabulate_notable(const struct changes *changes, size_t limit, struct table *table)
{
    int64_t slight = (changes->sum[SIDE_A] + changes->sum[SIDE_B]) / 100;

    add_columns(changes, table);
    VEC_EACH(row, &changes->rows) {
        bool is_slight =
            row->judgement == JUDGED_NOISE && row->self[SIDE_A] + row->self[SIDE_B] < slight;

        if (row->judgement == JUDGED_SAME)
            break;
        if (limit && (is_slight || table->rows.count == limit))
            table->left_out++;
        else
            add_row(changes, row, table);
    }
}
