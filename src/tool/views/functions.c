/* The `functions` view. */
#include "common/base/alloc.h"
#include "tool/views/columns.h"
#include "tool/views/view.h"

#include <string.h>

static bool is_hotter(const struct tally *a, const struct tally *b)
{
    return a->self.ns != b->self.ns ? a->self.ns > b->self.ns : a->total.ns > b->total.ns;
}

/* For each function, the key of its hottest known line, or NONE. */
static uint32_t *find_hottest_lines(const struct profile *profile, const struct line_tallies *lines)
{
    const struct tally *tallies = lines->tallies.by_key.items;
    uint32_t *hottest = alloc_array(profile->functions.count, sizeof *hottest);

    memset(hottest, 0xff, profile->functions.count * sizeof *hottest);
    for (uint32_t key = 0; key < lines->lines.count; key++) {
        struct frame line = lines->lines.items[key];
        uint32_t *best = &hottest[line.function];

        if (line.file != NONE && line.line &&
            (*best == NONE || is_hotter(&tallies[key], &tallies[*best])))
            *best = key;
    }
    return hottest;
}

void view_functions(const struct view_request *request, struct table *table)
{
    const struct profile *profile = request->selection->profile;
    struct tallies functions = tally_functions(request->selection);
    struct line_tallies lines = tally_lines(request->selection);
    uint32_t *hottest = find_hottest_lines(profile, &lines);
    size_t place = columns_add_place(table, "Hottest line");
    struct tally_columns times = columns_add_tally(table, request->selection, EMPHASIS_SELF);

    for (uint32_t function = 0; function < functions.by_key.count; function++) {
        const struct tally *tally = &functions.by_key.items[function];

        if (cost_is_zero(tally->total))
            continue;
        union cell *row = table_add_row(table, NONE);
        columns_fill_place(table, row + place, profile, definition_of(profile, function));
        columns_fill_tally(&times, row, tally);
        row[place + PLACE_TEXT] =
            columns_place_text(table, profile,
                               hottest[function] == NONE ? (struct frame){function, NONE, 0}
                                                         : lines.lines.items[hottest[function]]);
    }
    columns_settle_ties(&times, table);
    free(hottest);
    line_tallies_free(&lines);
    VEC_FREE(&functions.by_key);
}
