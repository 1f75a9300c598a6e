#include "tool/views/event_columns.h"

#include "common/base/alloc.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { SCALED, INCOMPLETE, STATE };

static const struct column state_columns[] = {
    [SCALED] = {"scaled_events", NULL, COLUMN_LIST, SOURCE_KERNEL, false},
    [INCOMPLETE] = {"incomplete_events", NULL, COLUMN_LIST, SOURCE_EXACT, false},
    [STATE] = {NULL, "Counts", COLUMN_TEXT, SOURCE_EXACT, false},
};

enum source event_source(const struct profile *profile, const struct event *event)
{
    static const enum source sources[] = {
        [EVENT_KERNEL] = SOURCE_KERNEL,     [EVENT_HARDWARE] = SOURCE_HARDWARE,
        [EVENT_EXACT] = SOURCE_EXACT,       [EVENT_PROGRAM] = SOURCE_PROGRAM,
        [EVENT_ESTIMATE] = SOURCE_ESTIMATE,
    };
    bool is_of_time = event->source == EVENT_ESTIMATE ||
                      (event->source == EVENT_KERNEL && strcmp(event->unit, "ns") == 0);
    /* The CPU's own counters see the translated code. */
    bool is_touched = is_of_time || event->source == EVENT_HARDWARE;

    return is_touched && profile_is_perturbed(profile) ? SOURCE_PERTURBED : sources[event->source];
}

union cell event_cell(struct table *table, const struct event *event,
                      const struct count_total *total)
{
    if (!count_total_has_value(total) || !isfinite(total->real))
        return CELL_ABSENT;
    return cell_text(event->is_real ? arena_format(&table->text, "%.15g", total->real)
                                    : arena_format(&table->text, "%" PRId64, total->whole));
}

/* The thread or path of the row that a count belongs to, or NONE. */
static uint32_t row_of(const struct selection *selection, enum event_rows rows,
                       const struct count *count)
{
    if (count->thread == NONE || !selection->threads[count->thread])
        return NONE;
    if (rows == EVENTS_BY_REGION)
        return count->path;
    return count->path == NONE ? count->thread : NONE;
}

/* Returns each event's place among the columns, plus 1. */
static uint32_t *add_columns(struct event_columns *columns, const struct selection *selection,
                             enum event_rows rows)
{
    const struct profile *profile = selection->profile;
    struct table *table = columns->table;
    uint32_t *places = alloc_array(profile->events.count, sizeof *places);

    VEC_EACH(count, &profile->counts)
        places[count->event] |= row_of(selection, rows, count) != NONE;
    for (uint32_t i = 0; i < profile->events.count; i++) {
        const struct event *event = &profile->events.items[i];
        if (!places[i])
            continue;
        VEC_PUSH(&columns->events, i);
        places[i] = (uint32_t)columns->events.count;
        VEC_PUSH(&table->columns, (struct column){event->name, event->name, COLUMN_NUMERAL,
                                                  event_source(profile, event), false});
    }
    if (columns->events.count)
        table_add_columns(table, state_columns, COUNT_OF(state_columns));
    return places;
}

struct event_columns event_columns_add(const struct selection *selection, enum event_rows rows,
                                       struct table *table)
{
    const struct profile *profile = selection->profile;
    const struct filter *filter = &selection->filter;
    struct event_columns columns = {
        .profile = profile, .table = table, .first_column = table->columns.count};

    if (rows == EVENTS_BY_THREAD ? filter_cuts_threads(filter) : filter_cuts_regions(filter))
        return columns;
    uint32_t *places = add_columns(&columns, selection, rows);
    size_t width = columns.events.count;
    size_t height = rows == EVENTS_BY_THREAD ? profile->threads.count : profile->region_paths.count;

    columns.totals = alloc_array(height * width, sizeof *columns.totals);
    VEC_EACH(count, &profile->counts) {
        uint32_t row = row_of(selection, rows, count);
        if (row != NONE)
            count_total_add(&columns.totals[row * width + places[count->event] - 1], profile,
                            count);
    }
    free(places);
    return columns;
}

static const char *const *names_with(const struct event_columns *columns,
                                     const struct count_total *totals, enum count_flag flag)
{
    const char **names =
        arena_alloc(&columns->table->text, (columns->events.count + 1) * sizeof(const char *));

    for (size_t i = 0, found = 0; i < columns->events.count; i++)
        if (totals[i].flags & flag)
            names[found++] = columns->profile->events.items[columns->events.items[i]].name;
    return names;
}

void event_columns_fill(const struct event_columns *columns, union cell *row, uint32_t index)
{
    static const char *const states[2][2] = {{NULL, "incomplete"},
                                             {"scaled", "scaled, incomplete"}};
    size_t width = columns->events.count;

    if (!width)
        return;
    const struct count_total *totals = &columns->totals[index * width];
    union cell *cells = row + columns->first_column, *state = cells + width;

    for (size_t i = 0; i < width; i++)
        cells[i] = event_cell(
            columns->table, &columns->profile->events.items[columns->events.items[i]], &totals[i]);
    state[SCALED].list = names_with(columns, totals, COUNT_SCALED);
    state[INCOMPLETE].list = names_with(columns, totals, COUNT_INCOMPLETE);
    state[STATE] = cell_text(states[*state[SCALED].list != NULL][*state[INCOMPLETE].list != NULL]);
}

void event_columns_free(struct event_columns *columns)
{
    VEC_FREE(&columns->events);
    free(columns->totals);
}
