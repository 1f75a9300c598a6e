/* The `functions` view. */
#include "common/base/alloc.h"
#include "tool/views/columns.h"
#include "tool/views/function_spread.h"
#include "tool/views/unnamed.h"
#include "tool/views/view.h"
#include "tool/views/work_columns.h"

#include <string.h>

static bool is_hotter(const struct line_tallies *lines, uint32_t key, uint32_t other)
{
    const struct tally *a = &lines->tallies.by_key.items[key];
    const struct tally *b = &lines->tallies.by_key.items[other];

    if (lines->work.count)
        return line_work(lines, key)->of[COUNT_INSTRUCTIONS] >
               line_work(lines, other)->of[COUNT_INSTRUCTIONS];
    return a->self.ns != b->self.ns ? a->self.ns > b->self.ns : a->total.ns > b->total.ns;
}

/* For each function, the key of its hottest known line, or NONE. */
static uint32_t *find_hottest_lines(const struct profile *profile, const struct line_tallies *lines)
{
    uint32_t *hottest = alloc_array(profile->functions.count, sizeof *hottest);

    memset(hottest, 0xff, profile->functions.count * sizeof *hottest);
    for (uint32_t key = 0; key < lines->lines.count; key++) {
        struct frame line = lines->lines.items[key];
        uint32_t *best = &hottest[line.function];

        if (line.file != NONE && line.line && (*best == NONE || is_hotter(lines, key, *best)))
            *best = key;
    }
    return hottest;
}

static struct work *sum_work(const struct profile *profile, const struct line_tallies *lines)
{
    struct work *work = alloc_array(profile->functions.count, sizeof *work);

    for (size_t key = 0; key < lines->work.count; key++)
        work_add(&work[lines->lines.items[key].function], &lines->work.items[key]);
    return work;
}

void view_functions(const struct view_request *request, struct table *table)
{
    const struct profile *profile = request->selection->profile;
    struct tallies functions = tally_functions(request->selection);
    struct line_tallies lines = tally_lines(request->selection);
    uint32_t *hottest = find_hottest_lines(profile, &lines);
    uint32_t *callers = unnamed_find_callers(request->selection);
    struct work *work = sum_work(profile, &lines);
    size_t place = columns_add_place(table, "Hottest line");
    struct tally_columns times = columns_add_tally(table, request->selection, EMPHASIS_SELF);
    struct work_columns counts = work_columns_add(table, request->selection);
    struct function_spread spread = function_spread_add(request, table);

    while (functions.by_key.count < profile->functions.count)
        VEC_PUSH(&functions.by_key, (struct tally){0});
    for (uint32_t function = 0; function < functions.by_key.count; function++) {
        const struct tally *tally = &functions.by_key.items[function];

        if (cost_is_zero(tally->total) && !work[function].of[COUNT_INSTRUCTIONS])
            continue;
        union cell *row = table_add_row(table, NONE);
        columns_fill_place(table, row + place, profile, definition_of(profile, function));
        columns_fill_tally(&times, row, tally);
        work_columns_fill(&counts, row, function, &work[function]);
        function_spread_fill(&spread, row, function);
        row[place + PLACE_TEXT] =
            columns_place_text(table, profile,
                               hottest[function] == NONE ? (struct frame){function, NONE, 0}
                                                         : lines.lines.items[hottest[function]]);
        if (callers[function] != NONE)
            row[place + PLACE_TEXT] = cell_text(arena_format(
                &table->text, "under %s", profile->functions.items[callers[function]].name));
    }
    if (selection_has_work(request->selection))
        work_columns_settle_ties(table, place);
    else
        columns_settle_ties(&times, table);
    free(spread.spreads.by_key);
    free(work);
    free(callers);
    free(hottest);
    line_tallies_free(&lines);
    VEC_FREE(&functions.by_key);
}
