/* The `openmp` view: a row for each parallel region of the source. */
#include "common/base/alloc.h"
#include "tool/views/columns.h"
#include "tool/views/view.h"

#include <string.h>

enum {
    NAME,
    OBJECT,
    FILE_PATH,
    LINE,
    PLACE,
    STATE,
    LEVEL,
    WALL,
    IMBALANCE,
    IMBALANCE_PERCENT,
    WORK,
    BARRIER,
    IMPLICIT,
    EXPLICIT,
    LOCK,
    INSTANCES,
    OPEN,
    THREADS,
    MEAN_THREADS,
    IS_ESTIMATE
};

static const struct column columns[] = {
    [NAME] = {"name", "Region", COLUMN_TEXT, SOURCE_EXACT, false},
    [OBJECT] = {"object", NULL, COLUMN_TEXT, SOURCE_EXACT, false},
    [FILE_PATH] = {"file", NULL, COLUMN_PATH, SOURCE_EXACT, false},
    [LINE] = {"line", NULL, COLUMN_ID, SOURCE_EXACT, false},
    [PLACE] = {NULL, "Place", COLUMN_PATH, SOURCE_EXACT, true},
    [STATE] = {NULL, "State", COLUMN_TEXT, SOURCE_EXACT, false},
    [LEVEL] = {"level", NULL, COLUMN_ID, SOURCE_EXACT, false},
    [WALL] = {"wall_s", "Wall s", COLUMN_SECONDS, SOURCE_TIMED, false},
    [IMBALANCE] = {"imbalance_s", "Imbalance s", COLUMN_SECONDS, SOURCE_TIMED, false},
    [IMBALANCE_PERCENT] = {"imbalance_percent", NULL, COLUMN_PERCENT, SOURCE_TIMED, false},
    [WORK] = {"work_s", "Work s", COLUMN_SECONDS, SOURCE_TIMED, false},
    [BARRIER] = {"barrier_s", "Barrier s", COLUMN_SECONDS, SOURCE_TIMED, false},
    [IMPLICIT] = {"implicit_barrier_s", NULL, COLUMN_SECONDS, SOURCE_TIMED, false},
    [EXPLICIT] = {"explicit_barrier_s", NULL, COLUMN_SECONDS, SOURCE_TIMED, false},
    [LOCK] = {"lock_s", "Lock s", COLUMN_SECONDS, SOURCE_TIMED, true},
    [INSTANCES] = {"instances", "Runs", COLUMN_COUNT, SOURCE_EXACT, false},
    [OPEN] = {"open_instances", NULL, COLUMN_COUNT, SOURCE_EXACT, false},
    [THREADS] = {"threads", "Threads", COLUMN_COUNT, SOURCE_EXACT, true},
    [MEAN_THREADS] = {"mean_threads", NULL, COLUMN_REAL, SOURCE_EXACT, false},
    [IS_ESTIMATE] = {"is_estimate", NULL, COLUMN_FLAG, SOURCE_EXACT, false},
};

static struct frame directive_of(const struct profile *profile, const struct parallel_total *total)
{
    return profile->frames.items[profile->locations.items[total->location].first_frame];
}

/* A region that is known by the call that starts it gets the name that its body has. */
static const char *name_of(struct table *table, const char *function, uint32_t line)
{
    const char *tag = strrchr(function, '{');

    if (!line)
        return function;
    char *own = arena_format(&table->text, "{OpenMP:%u}", line);
    return tag && strcmp(tag, own) == 0 ? function
                                        : arena_format(&table->text, "%s::%s", function, own);
}

static void add_row(struct table *table, const struct profile *profile,
                    const struct parallel_total *sum)
{
    static const char *const states[2][2] = {{NULL, "nested"}, {"open", "open, nested"}};
    union cell *row = table_add_row(table, NONE);
    struct frame place = directive_of(profile, sum);
    const struct function *function = &profile->functions.items[place.function];

    row[NAME] = cell_text(name_of(table, function->name, place.line));
    row[OBJECT] = cell_text(profile->objects.items[function->object].name);
    row[FILE_PATH] = cell_text(place.file == NONE ? "" : profile->files.items[place.file].path);
    row[LINE] = cell_whole(place.line);
    row[PLACE] = columns_place_text(table, profile, place);
    row[STATE] = cell_text(states[sum->open_instances > 0][sum->level > 1]);
    row[LEVEL] = cell_whole(sum->level);
    row[IMBALANCE] = cell_whole(sum->imbalance_ns);
    row[WORK] = cell_whole(sum->work_ns);
    row[BARRIER] = cell_whole(sum->implicit_ns + sum->explicit_ns);
    row[IMPLICIT] = cell_whole(sum->implicit_ns);
    row[EXPLICIT] = cell_whole(sum->explicit_ns);
    row[LOCK] = cell_whole(sum->lock_ns);
    row[INSTANCES] = cell_whole(sum->instances);
    row[OPEN] = cell_whole(sum->open_instances);
    row[THREADS] = cell_whole(sum->most_threads);
    row[IS_ESTIMATE] = cell_whole(sum->is_estimate);
    VEC_EACH(column, &table->columns)
        if (sum->is_estimate && column->source == SOURCE_TIMED)
            column->source = SOURCE_ESTIMATE;
    if (!sum->instances)
        return; /* only its workers are selected */
    row[WALL] = cell_whole(sum->wall_ns);
    row[IMBALANCE_PERCENT] = cell_percent(sum->imbalance_ns, sum->wall_ns);
    row[MEAN_THREADS].real = (double)sum->shares / (double)sum->instances;
}

void view_openmp(const struct view_request *request, struct table *table)
{
    const struct selection *selection = request->selection;
    const struct profile *profile = selection->profile;
    VEC(struct parallel_total) sums = {0};
    struct bytes_map keys = {0};

    table_add_columns(table, columns, COUNT_OF(columns));
    table->sort_column = WALL;
    if (filter_cuts_calls(&selection->filter)) {
        table->if_empty = "OpenMP's timers cover the whole run, so they cannot follow --time, "
                          "--region or --function.";
        return;
    }
    table->if_empty = "No OpenMP parallel region was recorded.";
    table->legend = "Imbalance s is the part of Wall s that even shares would have saved. Work s, "
                    "Barrier s and Lock s add up all threads.";
    VEC_EACH(total, &profile->parallels) {
        if (!selection->threads[total->thread])
            continue;
        struct frame place = directive_of(profile, total);
        uint32_t key[] = {place.function, place.file, place.line, total->level,
                          place.line ? NONE : total->location};
        uint32_t at = bytes_map_intern(&keys, key, sizeof key, (uint32_t)sums.count);

        if (at >= sums.count)
            VEC_PUSH(&sums, *total);
        else
            parallel_total_add(&sums.items[at], total);
    }
    VEC_EACH(sum, &sums)
        add_row(table, profile, sum);
    bytes_map_free(&keys);
    VEC_FREE(&sums);
}
