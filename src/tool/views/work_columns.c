#include "tool/views/work_columns.h"

#include "tool/views/columns.h"

#include <string.h>

/* The share of the instructions stands before the measures. */
enum { SHARE, FIRST_MEASURE };

static const struct {
    const char *title;
    bool is_spare;
} shown[MEASURES] = {
    [MEASURE_INSTRUCTIONS] = {"Instructions", false},
    [MEASURE_FLOPS] = {"FLOPs", false},
    [MEASURE_LOADS] = {"Loads", true},
    [MEASURE_STORES] = {"Stores", true},
    [MEASURE_BYTES] = {"Bytes", true},
};

struct work_columns work_columns_add(struct table *table, const struct selection *selection)
{
    struct work_columns columns = {selection, table->columns.count};

    if (!selection_has_work(selection)) {
        if (is_counted(selection->profile))
            table->legend = "Counts cover the whole run, so they cannot follow --time or --region.";
        return columns;
    }
    /* Counting spoils the times, but a roofline's are of a run of their own. */
    VEC_EACH(column, &table->columns)
        if (selection->profile->roofs.count && column->key && !strcmp(column->key, "self_percent"))
            column->title = "Self time";
        else if (column_is_measure(column))
            column->title = NULL;
    VEC_PUSH(&table->columns,
             (struct column){"instructions_percent", "Share", COLUMN_PERCENT, SOURCE_EXACT, false});
    for (enum measure measure = 0; measure < MEASURES; measure++)
        VEC_PUSH(&table->columns,
                 (struct column){measure_info(measure)->name, shown[measure].title, COLUMN_COUNT,
                                 SOURCE_EXACT, shown[measure].is_spare});
    table->sort_column = columns.first + FIRST_MEASURE + MEASURE_INSTRUCTIONS;
    if (selection->functions)
        table->legend = "Counts have no call stacks, so --function gives only that function's own.";
    return columns;
}

void work_columns_fill(const struct work_columns *columns, union cell *row, uint32_t function,
                       const struct work *work)
{
    const struct selection *selection = columns->selection;

    if (!selection_has_work(selection) || (selection->functions && !selection->functions[function]))
        return;
    row += columns->first;
    row[SHARE] = cell_percent((uint64_t)work->of[COUNT_INSTRUCTIONS],
                              (uint64_t)selection->work.of[COUNT_INSTRUCTIONS]);
    for (enum measure measure = 0; measure < MEASURES; measure++)
        row[FIRST_MEASURE + measure].whole = work_value(work, measure);
}

void work_columns_settle_ties(struct table *table, size_t place)
{
    size_t order = table->sort_column;

    for (size_t label = PLACE_LINE; label >= PLACE_FULL_NAME; label--) {
        table->sort_column = place + label;
        table_arrange(table, 0);
    }
    table->sort_column = order;
}
