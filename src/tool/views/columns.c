#include "tool/views/columns.h"

#include "common/base/alloc.h"
#include "tool/views/lookup.h"

/* A tally is two runs of these, the emphasised one first. */
enum { PERCENT, SECONDS, USER, KERNEL, ESTIMATED, SAMPLES, COST_COLUMNS };

enum source columns_time_source(const struct selection *selection)
{
    return selection->total.estimate_ns > selection->total.ns / 2 ? SOURCE_ESTIMATE
                                                                  : SOURCE_SAMPLED;
}

static void add_cost(struct table *table, enum source source, enum emphasis time, bool is_first)
{
    static const char *const keys[][COST_COLUMNS] = {
        {"self_percent", "self_cpu_s", "self_user_s", "self_kernel_s", "self_estimated_s",
         "self_samples"},
        {"total_percent", "total_cpu_s", "total_user_s", "total_kernel_s", "total_estimated_s",
         "total_samples"},
    };
    const char *const *key = keys[time];
    const struct column columns[COST_COLUMNS] = {
        {key[PERCENT], time == EMPHASIS_SELF ? "Self" : "Total", COLUMN_PERCENT, source, false},
        {key[SECONDS], NULL, COLUMN_SECONDS, source, false},
        {key[USER], is_first ? "User s" : NULL, COLUMN_SECONDS, source, false},
        {key[KERNEL], is_first ? "Kernel s" : NULL, COLUMN_SECONDS, source, false},
        {key[ESTIMATED], is_first ? "Estim. s" : NULL, COLUMN_SECONDS, SOURCE_ESTIMATE, true},
        {key[SAMPLES], NULL, COLUMN_COUNT, SOURCE_SAMPLED, false},
    };

    table_add_columns(table, columns, COST_COLUMNS);
}

struct tally_columns columns_add_tally(struct table *table, const struct selection *selection,
                                       enum emphasis emphasis)
{
    struct tally_columns columns = {table->columns.count, emphasis, selection->total.ns};
    enum source source = columns_time_source(selection);

    add_cost(table, source, emphasis, true);
    add_cost(table, source, emphasis == EMPHASIS_SELF ? EMPHASIS_TOTAL : EMPHASIS_SELF, false);
    table->sort_column = columns.first + SECONDS;
    return columns;
}

static void fill_cost(union cell *cells, struct cost cost, uint64_t all_ns)
{
    cells[PERCENT] = cell_percent(cost.ns, all_ns);
    cells[SECONDS] = cell_whole(cost.ns);
    cells[USER] = cell_whole(cost.ns - cost.kernel_ns);
    cells[KERNEL] = cell_whole(cost.kernel_ns);
    cells[ESTIMATED] = cell_whole(cost.estimate_ns);
    cells[SAMPLES] = cell_whole(cost.samples);
}

void columns_fill_tally(const struct tally_columns *columns, union cell *row,
                        const struct tally *tally)
{
    bool self_first = columns->emphasis == EMPHASIS_SELF;

    row += columns->first;
    fill_cost(row, self_first ? tally->self : tally->total, columns->all_ns);
    fill_cost(row + COST_COLUMNS, self_first ? tally->total : tally->self, columns->all_ns);
}

void columns_settle_ties(const struct tally_columns *columns, struct table *table)
{
    table->sort_column = columns->first + COST_COLUMNS + SECONDS;
    table_arrange(table, 0);
    table->sort_column = columns->first + SECONDS;
}

size_t columns_add_place(struct table *table, const char *title)
{
    const struct column columns[] = {
        [PLACE_NAME] = {.key = "name", .title = "Function"},
        [PLACE_FULL_NAME] = {.key = "full_name"},
        [PLACE_OBJECT] = {.key = "object"},
        [PLACE_FILE] = {.key = "file", .type = COLUMN_PATH},
        [PLACE_LINE] = {.key = "line", .type = COLUMN_ID},
        [PLACE_TEXT] = {.title = title, .type = COLUMN_PATH},
    };

    return table_add_columns(table, columns, COUNT_OF(columns));
}

union cell columns_place_text(struct table *table, const struct profile *profile,
                              struct frame place)
{
    const struct function *function = &profile->functions.items[place.function];

    if (function->kind == FUNCTION_MARKER || function->kind == FUNCTION_REMAINDER)
        return CELL_ABSENT;
    if (place.file == NONE)
        return cell_text(profile->objects.items[function->object].name);
    const char *file = path_base(profile->files.items[place.file].path);
    return cell_text(place.line ? arena_format(&table->text, "%s:%u", file, place.line) : file);
}

void columns_fill_place(struct table *table, union cell *cells, const struct profile *profile,
                        struct frame place)
{
    const struct function *function = &profile->functions.items[place.function];

    cells[PLACE_NAME] = cell_text(function->name);
    cells[PLACE_FULL_NAME] = cell_text(function->full_name);
    cells[PLACE_OBJECT] = cell_text(profile->objects.items[function->object].name);
    cells[PLACE_FILE] = cell_text(place.file == NONE ? "" : profile->files.items[place.file].path);
    cells[PLACE_LINE] = cell_whole(place.line);
    cells[PLACE_TEXT] = columns_place_text(table, profile, place);
}
