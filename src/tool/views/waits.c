/* The `waits` view: a row for each blocking call, line that makes it, and holder of the lock. */
#include "common/base/alloc.h"
#include "tool/views/view.h"
#include "tool/views/wait_sites.h"

enum { IDLE, WAITERS, WAITER_TIDS, ON, HOLDER, HOLDER_FILE, HOLDER_LINE, DETAIL };

static const struct column columns[] = {
    [IDLE] = {"idle_s", "Idle s", COLUMN_SECONDS, SOURCE_ESTIMATE, false},
    [WAITERS] = {"waiters", "Threads", COLUMN_COUNT, SOURCE_EXACT, true},
    [WAITER_TIDS] = {"waiter_tids", NULL, COLUMN_LIST, SOURCE_EXACT, false},
    [ON] = {"target", NULL, COLUMN_TEXT, SOURCE_EXACT, false},
    [HOLDER] = {"holder", NULL, COLUMN_TEXT, SOURCE_EXACT, false},
    [HOLDER_FILE] = {"holder_file", NULL, COLUMN_PATH, SOURCE_EXACT, false},
    [HOLDER_LINE] = {"holder_line", NULL, COLUMN_ID, SOURCE_EXACT, false},
    [DETAIL] = {NULL, "On", COLUMN_TEXT, SOURCE_EXACT, false},
};

static const char *name_objects(const struct wait_site *site, struct arena *text)
{
    if (site->objects == 1)
        return *site->sum.object ? site->sum.object : NULL;
    return arena_format(text, "[%u %s]", site->objects,
                        wait_kind_is_io(site->sum.kind) ? "files"
                        : site->is_for_lock             ? "locks"
                                                        : "objects");
}

static const char *const *list_waiters(const struct profile *profile, const struct wait_site *site,
                                       struct arena *text)
{
    size_t count = site->threads < MOST_NAMED_WAITERS ? site->threads : MOST_NAMED_WAITERS;
    const char **tids = arena_alloc(text, (count + 1) * sizeof *tids);

    for (size_t i = 0; i < count; i++)
        tids[i] = arena_format(text, "%d", profile->threads.items[site->first_threads[i]].tid);
    return tids;
}

/* A pool's threads are in their last wait when any program exits. */
static bool is_stuck(const struct profile *profile, const struct wait_site *site)
{
    return site->sum.open_calls && (site->sum.open_calls == site->sum.calls || site->is_for_lock ||
                                    profile->run.ending != ENDING_EXITED);
}

static void add_row(const struct profile *profile, const struct wait_site *site,
                    struct table *table)
{
    union cell *row = wait_sites_add_row(profile, site, table), *cells = row + SITE_COLUMNS;
    const char *on = name_objects(site, &table->text), *detail = on;
    struct frame holder = site->holder;

    cells[IDLE] = cell_whole(site->idle_ns);
    cells[WAITERS] = cell_whole(site->threads);
    cells[WAITER_TIDS].list = list_waiters(profile, site, &table->text);
    cells[ON] = cell_text(on);
    if (holder.function != NONE) {
        cells[HOLDER] = cell_text(profile->functions.items[holder.function].name);
        cells[HOLDER_FILE] =
            cell_text(holder.file == NONE ? "" : profile->files.items[holder.file].path);
        cells[HOLDER_LINE] = cell_whole(holder.line);
        detail =
            arena_format(&table->text, "%s held by %s", on ? on : "a lock", cells[HOLDER].text);
    }
    if (site->is_for_interpreter)
        detail = "the interpreter's lock (GIL)";
    if (is_stuck(profile, site))
        detail = arena_format(&table->text, "%s%s(never returned)", detail ? detail : "",
                              detail ? " " : "");
    cells[DETAIL] = cell_text(detail);
    if (site->sum.kind == WAIT_UNWRAPPED)
        row[SITE_CALLER] = cell_text("[blocked elsewhere]");
}

void view_waits(const struct view_request *request, struct table *table)
{
    struct wait_sites sites = wait_sites_of(request->selection, SITES_OF_WAITS);
    bool has_idle_time = false;

    wait_sites_begin_table(request->selection, "No selected thread waited.", table);
    table_add_columns(table, columns, COUNT_OF(columns));
    table->legend = "Wall s is the time inside the calls, summed over threads. Blocked s leaves "
                    "out the part on a CPU or waiting for one.";
    VEC_EACH(site, &sites.list) {
        add_row(request->selection->profile, site, table);
        has_idle_time |= site->idle_ns > 0;
    }
    if (has_idle_time)
        table->legend = arena_format(
            &table->text, "%s Idle s is the part that holds nothing up; the order is by the rest.",
            table->legend);
    else
        table->columns.items[SITE_COLUMNS + IDLE].title = NULL;
    VEC_FREE(&sites.list);
}
