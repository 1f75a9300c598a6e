#include "tool/views/columns.h"

#include "common/base/alloc.h"
#include "tool/views/lookup.h"
#include "tool/views/wall_selection.h"

/* A tally is two runs of a time and its cost columns, the emphasised one first. Where there
 * are waits, each time less its idle part follows: those order the rows, and are not shown. */
enum { SECONDS, COST, TIME_COLUMNS = COST + COST_COLUMNS };

/* A smaller part of the time is not worth a column in text, where names need the room. */
enum { SHOWN_PERCENT = 5 };

enum source columns_time_source(const struct selection *selection)
{
    if (selection->metric == METRIC_BLOCKED)
        return SOURCE_TIMED;
    return selection->total.estimate_ns > selection->total.ns / 2 ? SOURCE_ESTIMATE
                                                                  : SOURCE_SAMPLED;
}

size_t columns_add_cost(struct table *table, const struct selection *selection, const char *prefix,
                        const char *title, bool shows_parts)
{
    enum source source = columns_time_source(selection);
    struct cost all = selection->total;
    bool shows_cpu = shows_parts && selection->metric != METRIC_BLOCKED;
    bool shows_off_cpu = shows_parts && selection->metric != METRIC_CPU;
    bool shows_other = shows_parts && cost_part_reaches(all, all.other_ns, SHOWN_PERCENT);
    bool shows_estimate = shows_parts && cost_part_reaches(all, all.estimate_ns, SHOWN_PERCENT);
    bool shows_idle = shows_parts && cost_part_reaches(all, all.idle_ns, SHOWN_PERCENT);
    struct column columns[COST_COLUMNS] = {
        {"percent", title, COLUMN_PERCENT, source, false},
        {"user_s", shows_cpu ? "User s" : NULL, COLUMN_SECONDS, source, false},
        {"kernel_s", shows_cpu ? "Kernel s" : NULL, COLUMN_SECONDS, source, false},
        {"other_s", shows_other ? "Other s" : NULL, COLUMN_SECONDS, SOURCE_KERNEL, true},
        {"estimated_s", shows_estimate ? "Estim. s" : NULL, COLUMN_SECONDS, SOURCE_ESTIMATE, true},
        {"off_cpu_s", shows_off_cpu ? "Off CPU s" : NULL, COLUMN_SECONDS, SOURCE_TIMED, false},
        {"idle_s", shows_idle ? "Idle s" : NULL, COLUMN_SECONDS, SOURCE_ESTIMATE, false},
        {"samples", NULL, COLUMN_COUNT, SOURCE_SAMPLED, false},
    };

    for (size_t i = 0; i < COST_COLUMNS; i++)
        columns[i].key = arena_format(&table->text, "%s%s", prefix, columns[i].key);
    if (selection->metric == METRIC_CPU)
        columns[COST_OFF_CPU].key = columns[COST_IDLE].key = NULL;
    return table_add_columns(table, columns, COST_COLUMNS);
}

void columns_fill_cost(union cell *cells, struct cost cost, uint64_t all_ns)
{
    cells[COST_PERCENT] = cell_percent(cost.ns, all_ns);
    cells[COST_USER] = cell_whole(cost_user_ns(cost));
    cells[COST_KERNEL] = cell_whole(cost.kernel_ns);
    cells[COST_OTHER] = cell_whole(cost.other_ns);
    cells[COST_ESTIMATED] = cell_whole(cost.estimate_ns);
    cells[COST_OFF_CPU] = cell_whole(cost.off_cpu_ns);
    cells[COST_IDLE] = cell_whole(cost.idle_ns);
    cells[COST_SAMPLES] = cell_whole(cost.samples);
}

static void add_time(struct table *table, const struct selection *selection, bool is_self,
                     bool is_first)
{
    struct column seconds = {.key =
                                 arena_format(&table->text, "%s_%s_s", is_self ? "self" : "total",
                                              metric_names[selection->metric]),
                             .type = COLUMN_SECONDS,
                             .source = columns_time_source(selection)};

    table_add_columns(table, &seconds, 1);
    columns_add_cost(table, selection, is_self ? "self_" : "total_", is_self ? "Self" : "Total",
                     is_first);
}

struct tally_columns columns_add_tally(struct table *table, const struct selection *selection,
                                       enum emphasis emphasis)
{
    struct tally_columns columns = {table->columns.count, emphasis, selection->total.ns, {0}};

    add_time(table, selection, emphasis == EMPHASIS_SELF, true);
    add_time(table, selection, emphasis != EMPHASIS_SELF, false);
    for (size_t i = 0; i < COUNT_OF(columns.orders); i++)
        columns.orders[i] =
            selection->metric == METRIC_CPU
                ? columns.first + i * TIME_COLUMNS + SECONDS
                : table_add_columns(table, &(struct column){.type = COLUMN_SECONDS}, 1);
    table->sort_column = columns.orders[0];
    if (cost_part_reaches(selection->total, selection->total.idle_ns, SHOWN_PERCENT))
        table->legend = arena_format(
            &table->text,
            "%.0f%% of all this time is idle: it holds nothing up, and the order is by the rest.",
            cell_percent(selection->total.idle_ns, selection->total.ns).real);
    return columns;
}

static void fill_time(union cell *cells, struct cost cost, uint64_t all_ns)
{
    cells[SECONDS] = cell_whole(cost.ns);
    columns_fill_cost(cells + COST, cost, all_ns);
}

void columns_fill_tally(const struct tally_columns *columns, union cell *row,
                        const struct tally *tally)
{
    bool self_first = columns->emphasis == EMPHASIS_SELF;
    struct cost costs[] = {self_first ? tally->self : tally->total,
                           self_first ? tally->total : tally->self};

    for (size_t i = 0; i < COUNT_OF(costs); i++) {
        fill_time(row + columns->first + i * TIME_COLUMNS, costs[i], columns->all_ns);
        row[columns->orders[i]] = cell_whole(cost_active_ns(costs[i]));
    }
}

void columns_settle_ties(const struct tally_columns *columns, struct table *table)
{
    table->sort_column = columns->orders[1];
    table_arrange(table, 0);
    table->sort_column = columns->orders[0];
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

    if (place.file == NONE)
        return function->kind == FUNCTION_NAMED
                   ? cell_text(profile->objects.items[function->object].name)
                   : CELL_ABSENT;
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
