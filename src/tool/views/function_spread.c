#include "tool/views/function_spread.h"

#include "common/base/alloc.h"
#include "tool/views/columns.h"

enum { SELF, TOTAL, TIMES };

struct reader {
    const struct selection *selection;
    size_t *last_seen; /* by function: 1 + the last sample that held it; NULL leaves totals out */
};

static uint32_t thread_of(const void *context, size_t record)
{
    const struct selection *selection = ((const struct reader *)context)->selection;
    const struct sample *sample = &selection->profile->samples.items[record];

    return selection_holds(selection, sample) ? sample->thread : NONE;
}

static void give(const void *context, size_t record, struct spreader *spreader)
{
    const struct reader *reader = context;
    const struct profile *profile = reader->selection->profile;
    const struct sample *sample = &profile->samples.items[record];
    size_t leaf = selection_leaf(reader->selection, sample->stack);

    spreader_add(spreader, leaf * TIMES + SELF, sample->weight_ns);
    for (uint32_t stack = sample->stack; reader->last_seen && stack != NONE;
         stack = profile->stacks.items[stack].parent) {
        struct frame_range frames = selection_frames(reader->selection, stack);

        for (uint32_t frame = frames.first; frame < frames.end; frame++) {
            size_t function = profile->frames.items[frame].function;

            if (reader->last_seen[function] != record + 1)
                spreader_add(spreader, function * TIMES + TOTAL, sample->weight_ns);
            reader->last_seen[function] = record + 1;
        }
    }
}

/* On a narrow terminal the spread matters more than the modes and the hottest line. */
static void make_room(struct table *table)
{
    static const char *const titles[] = {"User s", "Kernel s", "Other s", "Estim. s",
                                         "Hottest line"};

    for (size_t i = 0; i < COUNT_OF(titles); i++) {
        size_t column = table_find_column(table, titles[i]);

        if (column != NONE)
            table->columns.items[column].is_spare = true;
    }
    table->legend = "Mean s, Min s and Max s are the self time of one rank; the rank at each end "
                    "follows it.";
}

struct function_spread function_spread_add(const struct view_request *request, struct table *table)
{
    const struct selection *selection = request->selection;
    const struct profile *profile = selection->profile;
    bool has_totals = !request->is_text || request->is_sorted;
    struct function_spread spread = {.total_column = NONE};

    if (!selection->rank_count)
        return spread;
    struct reader reader = {
        selection, has_totals ? alloc_array(profile->functions.count, sizeof(size_t)) : NULL};
    struct spread_source source = {profile->samples.count, profile->functions.count * TIMES,
                                   thread_of, give, &reader};
    spread.spreads = spreads_of(selection, RANKS_SAMPLED, &source);
    free(reader.last_seen);

    bool is_shown = spread.spreads.rank_count > 1 && !selection_has_work(selection);
    enum source origin = columns_time_source(selection);
    if (is_shown)
        make_room(table);
    spread.self_column = spread_add_columns(table, "self_cpu", origin, is_shown);
    if (has_totals)
        spread.total_column = spread_add_columns(table, "total_cpu", origin, false);
    return spread;
}

void function_spread_fill(const struct function_spread *spread, union cell *row, uint32_t function)
{
    if (!spread->spreads.by_key)
        return;
    const struct spread *times = &spread->spreads.by_key[(size_t)function * TIMES];

    spread_fill(row + spread->self_column, &times[SELF]);
    if (spread->total_column != NONE)
        spread_fill(row + spread->total_column, &times[TOTAL]);
}
