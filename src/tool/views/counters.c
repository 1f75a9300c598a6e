/* The `counters` view. */
#include "common/base/alloc.h"
#include "tool/views/event_columns.h"
#include "tool/views/view.h"

enum {
    EVENT,
    VALUE,
    UNIT,
    SOURCE,
    SCOPE,
    PID,
    PROCESS,
    SCALED,
    INCOMPLETE,
    UNCOUNTED,
    STATE,
    MEANING,
    ORDER,
};

static const struct column columns[] = {
    [EVENT] = {"event", "Event", COLUMN_TEXT, SOURCE_EXACT, false},
    [VALUE] = {"value", "Value", COLUMN_NUMERAL, SOURCE_MIXED, false},
    [UNIT] = {"unit", "Unit", COLUMN_TEXT, SOURCE_EXACT, false},
    [SOURCE] = {"source", "Source", COLUMN_TEXT, SOURCE_EXACT, false},
    [SCOPE] = {"scope", NULL, COLUMN_TEXT, SOURCE_EXACT, false},
    [PID] = {"pid", "PID", COLUMN_ID, SOURCE_KERNEL, false},
    [PROCESS] = {"process", "Process", COLUMN_TEXT, SOURCE_KERNEL, true},
    [SCALED] = {"scaled", NULL, COLUMN_FLAG, SOURCE_KERNEL, false},
    [INCOMPLETE] = {"incomplete", NULL, COLUMN_FLAG, SOURCE_EXACT, false},
    [UNCOUNTED] = {"uncounted", NULL, COLUMN_COUNT, SOURCE_EXACT, false},
    [STATE] = {NULL, "State", COLUMN_TEXT, SOURCE_EXACT, false},
    [MEANING] = {"meaning", NULL, COLUMN_TEXT, SOURCE_EXACT, false},
    [ORDER] = {NULL, NULL, COLUMN_ID, SOURCE_EXACT, false},
};

/* An event over the selected threads, or a process-wide one in one process. */
struct sum {
    uint32_t event, process;
    struct count_total total;
};

struct sums {
    VEC(struct sum) all;
    struct map places;
};

/* A region's count holds those of the regions inside it, so only the outermost are taken. */
static bool is_selected(const struct selection *selection, const struct count *count)
{
    if (count->thread == NONE
            ? !selection->processes[count->process] || selection->filter.threads.count
            : !selection->threads[count->thread])
        return false;
    if (!selection->regions || count->path == NONE)
        return !selection->regions && count->path == NONE;
    uint32_t parent = selection->profile->region_paths.items[count->path].parent;
    return selection->regions[count->path + 1] &&
           (parent == NONE || !selection->regions[parent + 1]);
}

static void add_count(struct sums *sums, const struct profile *profile, const struct count *count)
{
    uint32_t process = profile->events.items[count->event].is_process_wide ? count->process : NONE;
    uint32_t place = map_intern(&sums->places, map_pair(count->event, process), sums->all.count);

    if (place == sums->all.count)
        VEC_PUSH(&sums->all, (struct sum){.event = count->event, .process = process});
    count_total_add(&sums->all.items[place].total, profile, count);
}

static const char *state_of(const struct count_total *total)
{
    if (!total->known)
        return "not counted";
    if (total->is_shared)
        return "shared by threads";
    if (total->flags & COUNT_INCOMPLETE)
        return total->flags & COUNT_SCALED ? "scaled, incomplete" : "incomplete";
    return total->flags & COUNT_SCALED ? "scaled" : NULL;
}

static void add_row(struct table *table, const struct profile *profile, const struct sum *sum)
{
    const struct event *event = &profile->events.items[sum->event];
    const struct count_total *total = &sum->total;
    union cell *row = table_add_row(table, NONE);

    row[EVENT] = cell_text(event->name);
    row[VALUE] = event_cell(table, event, total);
    row[UNIT] = cell_text(*event->unit ? event->unit : NULL);
    row[SOURCE] = cell_text(source_name(event_source(profile, event)));
    row[SCOPE] = cell_text(event->is_process_wide ? "process" : "thread");
    row[SCALED] = cell_whole((total->flags & COUNT_SCALED) != 0);
    row[INCOMPLETE] = cell_whole((total->flags & COUNT_INCOMPLETE) != 0);
    row[UNCOUNTED] = cell_whole(total->missing);
    row[STATE] = cell_text(state_of(total));
    row[MEANING] = cell_text(event->meaning);
    row[ORDER] = cell_whole(sum->event);
    if (sum->process == NONE)
        return;
    row[PID] = cell_whole((uint64_t)profile->processes.items[sum->process].pid);
    row[PROCESS] = cell_text(profile->processes.items[sum->process].name);
}

static const char *why_empty(const struct selection *selection)
{
    if (!selection->profile->events.count)
        return "No events were counted; see 'sonde record -e' and 'sonde events'.";
    return filter_cuts_regions(&selection->filter)
               ? "Counts cover the whole run, so they cannot follow --time or --function."
               : "No count passes the filters.";
}

void view_counters(const struct view_request *request, struct table *table)
{
    const struct selection *selection = request->selection;
    const struct profile *profile = selection->profile;
    struct sums sums = {0};

    table_add_columns(table, columns, COUNT_OF(columns));
    table->sort_column = ORDER;
    table->if_empty = why_empty(selection);
    if (profile->processes.count == 1)
        table->columns.items[PID].title = table->columns.items[PROCESS].title = NULL;
    VEC_EACH(count, &profile->counts) {
        /* Such a count stands for what was not recorded, which no filter can name. */
        bool passes = count->process == NONE
                          ? !filter_picks_threads(&selection->filter) && !selection->regions
                          : is_selected(selection, count);
        if (passes && !filter_cuts_regions(&selection->filter))
            add_count(&sums, profile, count);
    }
    VEC_EACH(sum, &sums.all)
        add_row(table, profile, sum);
    VEC_FREE(&sums.all);
    map_free(&sums.places);
}
