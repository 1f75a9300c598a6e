#include "tool/views/tasks.h"

#include "common/base/alloc.h"
#include "tool/views/columns.h"
#include "tool/views/summary.h"

enum { CPU = COST_COLUMNS, ATTRIBUTED, START, WALL, HOTTEST };

struct function_times {
    struct map keys; /* from a group and a function */
    VEC(uint64_t) ns;
};

static void add_function_time(struct function_times *functions, struct task_time *time,
                              uint32_t group, uint32_t function, uint64_t ns)
{
    uint32_t fresh = (uint32_t)functions->ns.count;
    uint32_t key = map_intern(&functions->keys, map_pair(group, function), fresh);

    if (key >= fresh)
        VEC_PUSH(&functions->ns, 0);
    functions->ns.items[key] += ns;
    if (functions->ns.items[key] > time->hottest_ns) {
        time->hottest_ns = functions->ns.items[key];
        time->hottest = function;
    }
}

static void sum_groups(struct task_table *tasks, const uint32_t *groups)
{
    const struct selection *selection = tasks->selection;
    struct function_times functions = {0};

    VEC_EACH(sample, &selection->profile->samples) {
        if (!selection_holds(selection, sample))
            continue;
        uint32_t group = sample->thread == NONE ? (uint32_t)tasks->count : groups[sample->thread];
        struct task_time *time = &tasks->times[group];

        if (selection_is_remainder(selection, sample->stack)) {
            cost_add(&time->cost, cost_as_remainder(cost_of_sample(sample)));
            continue;
        }
        cost_add(&time->cost, cost_of_sample(sample));
        time->attributed_ns += sample->weight_ns;
        add_function_time(&functions, time, group, selection_leaf(selection, sample->stack),
                          sample->weight_ns);
    }
    map_free(&functions.keys);
    VEC_FREE(&functions.ns);
}

struct task_table task_table_begin(const struct selection *selection, const uint32_t *groups,
                                   size_t count, struct table *table)
{
    enum source source = columns_time_source(selection);
    const struct column columns[] = {
        {"cpu_s", "CPU s", COLUMN_SECONDS, SOURCE_KERNEL, false},
        {"attributed_cpu_s", NULL, COLUMN_SECONDS, source, false},
        {"start_s", NULL, COLUMN_MOMENT, SOURCE_TIMED, false},
        {"wall_s", "Wall s", COLUMN_SECONDS, SOURCE_TIMED, true},
        {"hottest_function", "Hottest function", COLUMN_TEXT, source, true},
    };
    struct task_table tasks = {
        .selection = selection,
        .table = table,
        .first_column = columns_add_cost(table, selection, "", "Share", true),
        .count = count,
        .times = alloc_array(count + 1, sizeof(struct task_time)),
    };

    table_add_columns(table, columns, COUNT_OF(columns));
    table->sort_column = tasks.first_column + COST_PERCENT;
    sum_groups(&tasks, groups);
    return tasks;
}

static union cell *add_time(const struct task_table *tasks, const struct task_time *time)
{
    const struct function *functions = tasks->selection->profile->functions.items;
    union cell *row = table_add_row(tasks->table, NONE), *cells = row + tasks->first_column;

    columns_fill_cost(cells, time->cost, tasks->selection->total.ns);
    cells[ATTRIBUTED] = cell_whole(time->attributed_ns);
    cells[HOTTEST] = cell_text(time->hottest_ns ? functions[time->hottest].name : NULL);
    return row;
}

union cell *task_table_add(const struct task_table *tasks, size_t group, struct task_life life)
{
    if (!summary_lists(tasks->selection, life.start_ns, life.end_ns, tasks->times[group].cost))
        return NULL;
    union cell *row = add_time(tasks, &tasks->times[group]), *cells = row + tasks->first_column;

    if (!filter_cuts_threads(&tasks->selection->filter))
        cells[CPU] = cell_whole(life.cpu_ns);
    cells[START] = cell_whole(life.start_ns);
    cells[WALL] = cell_whole(life.end_ns > life.start_ns ? life.end_ns - life.start_ns : 0);
    return row;
}

size_t task_add_rank_column(const struct selection *selection, struct table *table)
{
    static const struct column column = {"rank", "Rank", COLUMN_ID, SOURCE_EXACT, false};

    return selection->rank_count ? table_add_columns(table, &column, 1) : NONE;
}

void task_fill_rank(union cell *row, size_t column, const struct profile *profile,
                    const struct process *process)
{
    if (process->rank != NONE)
        row[column] = cell_whole(profile->ranks.items[process->rank].number);
}

void task_table_end(struct task_table *tasks, size_t name_column)
{
    const struct task_time *rest = &tasks->times[tasks->count];

    if (!cost_is_zero(rest->cost)) {
        union cell *row = add_time(tasks, rest);

        row[name_column] = cell_text("[not recorded]");
        if (!filter_cuts_threads(&tasks->selection->filter))
            row[tasks->first_column + CPU] = cell_whole(rest->cost.ns);
    }
    free(tasks->times);
    tasks->times = NULL;
}
