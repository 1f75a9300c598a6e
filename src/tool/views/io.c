/* The `io` view: a row for each file, call and line that makes it. */
#include "common/base/alloc.h"
#include "tool/views/view.h"
#include "tool/views/wait_sites.h"

#include <string.h>

enum { BYTES, BYTES_A_CALL, PATH };

static const struct column columns[] = {
    [BYTES] = {"bytes", "Bytes", COLUMN_COUNT, SOURCE_EXACT, false},
    [BYTES_A_CALL] = {"bytes_per_call", "B/call", COLUMN_COUNT, SOURCE_EXACT, true},
    [PATH] = {"path", "File", COLUMN_PATH, SOURCE_EXACT, false},
};

void view_io(const struct view_request *request, struct table *table)
{
    struct wait_sites sites = wait_sites_of(request->selection, SITES_OF_IO);

    wait_sites_begin_table(request->selection, "No input or output was recorded.", table);
    table_add_columns(table, columns, COUNT_OF(columns));
    VEC_EACH(note, &request->selection->profile->notes) {
        if (strcmp(note->kind, NOTE_UNSEEN_IO) != 0)
            continue;
        table->columns.items[SITE_CALLS].source = SOURCE_ESTIMATE;
        table->columns.items[SITE_COLUMNS + BYTES].source = SOURCE_ESTIMATE;
    }
    VEC_EACH(site, &sites.list) {
        union cell *cells =
            wait_sites_add_row(request->selection->profile, site, table) + SITE_COLUMNS;

        cells[BYTES] = cell_whole(site->sum.bytes);
        if (site->sum.bytes && site->sum.calls)
            cells[BYTES_A_CALL] = cell_whole(site->sum.bytes / site->sum.calls);
        cells[PATH] = cell_text(site->sum.object);
    }
    VEC_FREE(&sites.list);
}
