/* The `lines` view. A function's code without line information is one row. */
#include "tool/views/columns.h"
#include "tool/views/view.h"
#include "tool/views/work_columns.h"

void view_lines(const struct view_request *request, struct table *table)
{
    struct line_tallies lines = tally_lines(request->selection);
    size_t place = columns_add_place(table, "Line");
    struct tally_columns times = columns_add_tally(table, request->selection, EMPHASIS_SELF);
    struct work_columns counts = work_columns_add(table, request->selection);

    for (size_t key = 0; key < lines.lines.count; key++) {
        union cell *row = table_add_row(table, NONE);

        columns_fill_place(table, row + place, request->selection->profile, lines.lines.items[key]);
        columns_fill_tally(&times, row, &lines.tallies.by_key.items[key]);
        work_columns_fill(&counts, row, lines.lines.items[key].function, line_work(&lines, key));
    }
    if (selection_has_work(request->selection))
        work_columns_settle_ties(table, place);
    else
        columns_settle_ties(&times, table);
    line_tallies_free(&lines);
}
