/* The `regions` view. */
#include "common/base/alloc.h"
#include "tool/result/region_totals.h"
#include "tool/views/columns.h"
#include "tool/views/event_columns.h"
#include "tool/views/spread.h"
#include "tool/views/view.h"

/* The rows' paths together grow as the square of the depth, so deeper ones are not spelled out. */
enum { DEEPEST_PATH = 4096, DEEPEST_LABEL = 4 };
enum { NOTABLE_PERCENT = 10 };

enum {
    NAME,
    PATH,
    LABEL,
    STATE,
    THREAD_MAX,
    THREAD_MIN,
    THREAD_MEAN,
    TOTAL,
    SELF,
    TOTAL_CPU,
    SELF_CPU,
    SAMPLES,
    THREADS,
    CALLS,
    OPEN_CALLS,
    UNENDED_CALLS,
    MIN,
    MAX,
    DEVIATION,
    MEAN,
    SLOWEST_TID,
    FASTEST_TID,
};

static const struct column columns[] = {
    [NAME] = {"name", NULL, COLUMN_TEXT, SOURCE_PROGRAM, false},
    [PATH] = {"path", NULL, COLUMN_LIST, SOURCE_PROGRAM, false},
    [LABEL] = {NULL, "Region", COLUMN_TEXT, SOURCE_PROGRAM, false},
    [STATE] = {NULL, "State", COLUMN_TEXT, SOURCE_EXACT, false},
    [THREAD_MAX] = {"thread_max_wall_s", NULL, COLUMN_SECONDS, SOURCE_TIMED, false},
    [THREAD_MIN] = {"thread_min_wall_s", NULL, COLUMN_SECONDS, SOURCE_TIMED, true},
    [THREAD_MEAN] = {"thread_mean_wall_s", NULL, COLUMN_SECONDS, SOURCE_TIMED, false},
    [TOTAL] = {"total_wall_s", "Wall s", COLUMN_SECONDS, SOURCE_TIMED, false},
    [SELF] = {"self_wall_s", "Self s", COLUMN_SECONDS, SOURCE_TIMED, false},
    [TOTAL_CPU] = {"total_cpu_s", "CPU s", COLUMN_SECONDS, SOURCE_SAMPLED, false},
    [SELF_CPU] = {"self_cpu_s", NULL, COLUMN_SECONDS, SOURCE_SAMPLED, false},
    [SAMPLES] = {"total_samples", NULL, COLUMN_COUNT, SOURCE_SAMPLED, false},
    [THREADS] = {"threads", NULL, COLUMN_COUNT, SOURCE_EXACT, false},
    [CALLS] = {"calls", "Calls", COLUMN_COUNT, SOURCE_EXACT, false},
    [OPEN_CALLS] = {"open_calls", NULL, COLUMN_COUNT, SOURCE_EXACT, false},
    [UNENDED_CALLS] = {"unended_calls", NULL, COLUMN_COUNT, SOURCE_EXACT, false},
    [MIN] = {"min_wall_s", "Min", COLUMN_DURATION, SOURCE_TIMED, true},
    [MAX] = {"max_wall_s", "Max", COLUMN_DURATION, SOURCE_TIMED, true},
    [DEVIATION] = {"stddev_wall_s", "Std dev", COLUMN_DURATION, SOURCE_TIMED, true},
    [MEAN] = {"mean_wall_s", "Mean", COLUMN_DURATION, SOURCE_TIMED, true},
    [SLOWEST_TID] = {"slowest_tid", NULL, COLUMN_ID, SOURCE_TIMED, false},
    [FASTEST_TID] = {"fastest_tid", NULL, COLUMN_ID, SOURCE_TIMED, false},
};

static bool holds_sample(const void *selection, const struct sample *sample)
{
    return selection_holds(selection, sample);
}

/* A timer keeps only the totals of the whole run. */
static bool timers_apply(const struct filter *filter)
{
    return !filter_cuts_regions(filter);
}

/* A path of more than `most` names is a count of the outer ones, and then its own. */
static const char *const *names_of(struct table *table, const struct region_path *paths,
                                   uint32_t path, uint32_t depth, uint32_t most)
{
    uint32_t count = depth > most ? 2 : depth;
    const char **names = arena_alloc(&table->text, (count + 1) * sizeof(const char *));

    for (uint32_t i = count; i-- > 0; path = paths[path].parent)
        names[i] = paths[path].name;
    if (depth > most)
        names[0] = arena_format(&table->text, "[%u outer regions]", depth - 1);
    return names;
}

/* With --region a root may lie anywhere, so it shows the way there. */
static const char *root_label(struct table *table, const struct region_path *paths, uint32_t path,
                              uint32_t depth)
{
    const char *const *names = names_of(table, paths, path, depth, DEEPEST_LABEL);
    const char *label = names[0];

    while (*++names)
        label = arena_format(&table->text, "%s/%s", label, *names);
    return label;
}

static void fill_timers(union cell *row, const struct profile *profile,
                        const struct region_total *total)
{
    static const char *const states[2][2] = {{NULL, "unended"}, {"open", "open, unended"}};
    const struct region_timer *sum = &total->sum;

    row[STATE] = cell_text(states[sum->open_calls > 0][sum->unended_calls > 0]);
    row[THREAD_MAX] = cell_whole(total->slowest.ns);
    row[THREAD_MIN] = cell_whole(total->fastest.ns);
    row[THREAD_MEAN] = cell_whole(sum->total_ns / total->threads);
    row[TOTAL] = cell_whole(sum->total_ns);
    row[SELF] = cell_whole(sum->self_ns);
    row[THREADS] = cell_whole(total->threads);
    row[CALLS] = cell_whole(sum->calls);
    row[OPEN_CALLS] = cell_whole(sum->open_calls);
    row[UNENDED_CALLS] = cell_whole(sum->unended_calls);
    row[SLOWEST_TID] = cell_whole((uint64_t)profile->threads.items[total->slowest.thread].tid);
    row[FASTEST_TID] = cell_whole((uint64_t)profile->threads.items[total->fastest.thread].tid);
    if (!sum->ended_calls)
        return;
    row[MIN] = cell_whole(sum->least_ns);
    row[MAX] = cell_whole(sum->greatest_ns);
    row[DEVIATION] = cell_whole(sum->deviation_ns);
    row[MEAN] = cell_whole((sum->ended_ns + sum->ended_calls / 2) / sum->ended_calls);
}

static bool has_row(const struct selection *selection, uint32_t path,
                    const struct region_total *total)
{
    if (selection->regions && !selection->regions[path + 1])
        return false;
    return timers_apply(&selection->filter) ? total->threads > 0 : total->total_cpu_ns > 0;
}

static uint32_t thread_of_timer(const void *context, size_t record)
{
    const struct selection *selection = context;
    uint32_t thread = selection->profile->region_timers.items[record].thread;

    return selection->threads[thread] ? thread : NONE;
}

/* A rank's time in a region is that of its slowest thread. */
static void give_timer(const void *context, size_t record, struct spreader *spreader)
{
    const struct selection *selection = context;
    const struct region_timer *timer = &selection->profile->region_timers.items[record];

    spreader_raise(spreader, timer->path, timer->total_ns);
}

static struct spreads spread_timers(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    struct spread_source source = {profile->region_timers.count, profile->region_paths.count,
                                   thread_of_timer, give_timer, selection};

    return timers_apply(&selection->filter) ? spreads_of(selection, RANKS_SAMPLED, &source)
                                            : (struct spreads){0};
}

static void add_rows(const struct view_request *request, const struct region_total *totals,
                     const struct spread *spreads, struct table *table)
{
    const struct profile *profile = request->selection->profile;
    const struct region_path *paths = profile->region_paths.items;
    uint32_t *rows = alloc_array(profile->region_paths.count, sizeof *rows);
    uint32_t *depths = alloc_array(profile->region_paths.count, sizeof *depths);
    struct event_columns events = event_columns_add(request->selection, EVENTS_BY_REGION, table);

    for (uint32_t i = 0; i < profile->region_paths.count; i++) {
        uint32_t parent = paths[i].parent, parent_row = parent == NONE ? NONE : rows[parent];

        depths[i] = 1 + (parent == NONE ? 0 : depths[parent]);
        rows[i] = has_row(request->selection, i, &totals[i]) ? (uint32_t)table->rows.count : NONE;
        if (rows[i] == NONE)
            continue;
        union cell *row = table_add_row(table, parent_row);
        row[NAME] = cell_text(paths[i].name);
        row[LABEL] =
            cell_text(parent_row == NONE ? root_label(table, paths, i, depths[i]) : paths[i].name);
        if (!request->is_text)
            row[PATH].list = names_of(table, paths, i, depths[i], DEEPEST_PATH);
        row[TOTAL_CPU] = cell_whole(totals[i].total_cpu_ns);
        row[SELF_CPU] = cell_whole(totals[i].self_cpu_ns);
        row[SAMPLES] = cell_whole(totals[i].samples);
        if (timers_apply(&request->selection->filter))
            fill_timers(row, profile, &totals[i]);
        if (spreads)
            spread_fill(row + COUNT_OF(columns), &spreads[i]);
        event_columns_fill(&events, row, i);
    }
    event_columns_free(&events);
    free(rows);
    free(depths);
}

/* A sum over threads is no elapsed time, so where there is one, text names it otherwise. */
static void title_for_threads(struct table *table)
{
    struct column *titled = table->columns.items;
    bool has_sums = false;

    for (size_t row = 0; row < table->rows.count; row++)
        has_sums |= table_cells(table, row)[THREADS].whole > 1;
    if (!has_sums)
        return;
    titled[THREAD_MAX].title = "Slowest s";
    titled[THREAD_MIN].title = "Fastest s";
    titled[TOTAL].title = "Thread-s";
    titled[THREADS].title = "Threads";
    table->legend = "Slowest s is the elapsed time of the thread that spent longest in the region. "
                    "Thread-s and Self s add up all threads, so they can exceed the run's length.";
}

static void title_for_ranks(struct table *table)
{
    struct column *titled = table->columns.items;

    titled[TOTAL].title = "Thread-s";
    titled[TOTAL].is_spare = titled[SELF].is_spare = true;
    titled[MIN].title = titled[MAX].title = titled[DEVIATION].title = NULL;
    titled[MEAN].title = "Per call";
    table->legend = "Mean s, Min s and Max s are the wall time of one rank's slowest thread; the "
                    "rank at each end follows it. The other times add up all threads of all ranks.";
}

static void warn_of_unsampled_time(const struct selection *selection, struct table *table)
{
    uint64_t unexplained_ns = selection->total.ns - selection->attributed_ns;

    if (cost_part_reaches(selection->total, unexplained_ns, NOTABLE_PERCENT))
        table->legend = arena_format(
            &table->text,
            "%s%sCPU s may be too low: %.0f%% of the CPU time has no sample, and so no region.",
            table->legend ? table->legend : "", table->legend ? " " : "",
            cell_percent(unexplained_ns, selection->total.ns).real);
}

void view_regions(const struct view_request *request, struct table *table)
{
    const struct selection *selection = request->selection;
    struct region_choice choice = {selection->threads, holds_sample, selection};
    struct region_total *totals = region_totals(selection->profile, &choice);
    struct spreads spreads = spread_timers(selection);

    table_add_columns(table, columns, COUNT_OF(columns));
    table->columns.items[TOTAL_CPU].source = columns_time_source(selection);
    table->columns.items[SELF_CPU].source = columns_time_source(selection);
    table->is_tree = table->has_guides = true;
    table->tree_column = LABEL;
    table->sort_column = timers_apply(&selection->filter) ? TOTAL : TOTAL_CPU;
    if (selection->rank_count)
        spread_add_columns(table, "wall", SOURCE_TIMED, spreads.rank_count > 1);
    add_rows(request, totals, spreads.by_key, table);
    if (spreads.rank_count > 1)
        title_for_ranks(table);
    else
        title_for_threads(table);
    if (!timers_apply(&selection->filter))
        table->legend = "Timers cover the whole run, so --time and --function leave only the "
                        "sampled CPU time.";
    warn_of_unsampled_time(selection, table);
    if (!selection->profile->region_paths.count)
        table->if_empty = "The program timed no regions; see sonde_begin in sonde.h.";
    free(spreads.by_key);
    free(totals);
}
