#include "tool/views/wait_sites.h"

#include "tool/result/lock_waits.h"
#include "tool/views/columns.h"

#include <string.h>

static uint32_t number_of(struct bytes_map *names, const char *name)
{
    return bytes_map_intern(names, name, strlen(name), (uint32_t)names->count);
}

static bool is_new_pair(struct map *seen, uint32_t site, uint32_t member)
{
    size_t before = seen->count;

    map_set(seen, map_pair(site, member), 0);
    return seen->count > before;
}

static void add_figures(struct wait_total *sum, const struct wait_total *wait)
{
    sum->calls += wait->calls;
    sum->open_calls += wait->open_calls;
    sum->wall_ns += wait->wall_ns;
    sum->blocked_ns += wait->blocked_ns;
    sum->bytes += wait->bytes;
    sum->is_wall_estimate |= wait->is_wall_estimate;
    sum->is_blocked_estimate |= wait->is_blocked_estimate;
}

/* Only input and output do any work inside an idle wait. */
static void add_idleness(struct wait_site *site, const struct wait_total *wait, bool is_idle)
{
    uint64_t idle_ns = is_idle ? wait->blocked_ns : 0;

    site->idle_ns += idle_ns;
    if (!is_idle || wait_kind_is_io(wait->kind))
        site->active_ns += wait->wall_ns - idle_ns;
}

static int longest_first(const void *a, const void *b)
{
    return COMPARE(((const struct wait_site *)b)->sum.wall_ns,
                   ((const struct wait_site *)a)->sum.wall_ns);
}

struct wait_sites wait_sites_of(const struct selection *selection, enum site_grouping grouping)
{
    const struct profile *profile = selection->profile;
    struct program_frames frames = lock_waits_frames(profile, selection->filter.no_inline);
    struct wall_split split = wall_split_of(selection);
    struct bytes_map names = {0}, keys = {0};
    struct map objects = {0}, threads = {0};
    struct wait_sites sites = {0};

    VEC_EACH(wait, &profile->waits) {
        if (!selection_holds_wait(selection, wait) ||
            (grouping == SITES_OF_IO && !wait_kind_is_io(wait->kind)))
            continue;
        struct frame caller = program_caller(&frames, wait->stack);
        struct frame holder = wait_holder(&frames, wait);
        uint32_t object = number_of(&names, wait->object);
        uint32_t key[] = {wait->kind,      number_of(&names, wait->call),
                          caller.function, caller.file,
                          caller.line,     grouping == SITES_OF_IO ? object : holder.function};
        uint32_t at = bytes_map_intern(&keys, key, sizeof key, (uint32_t)sites.list.count);

        if (at >= sites.list.count)
            VEC_PUSH(&sites.list, (struct wait_site){.sum = *wait,
                                                     .caller = caller,
                                                     .holder = holder,
                                                     .is_for_lock = wait_is_for_lock(&frames, wait),
                                                     .is_for_interpreter =
                                                         wait_is_for_interpreter(profile, wait)});
        else
            add_figures(&sites.list.items[at].sum, wait);
        struct wait_site *site = &sites.list.items[at];

        add_idleness(site, wait, split.is_idle[wait - profile->waits.items]);
        site->objects += is_new_pair(&objects, at, object);
        if (is_new_pair(&threads, at, wait->thread) && site->threads++ < MOST_NAMED_WAITERS)
            site->first_threads[site->threads - 1] = wait->thread;
    }
    VEC_SORT(&sites.list, longest_first);
    map_free(&objects);
    map_free(&threads);
    bytes_map_free(&names);
    bytes_map_free(&keys);
    wall_split_free(&split);
    program_frames_free(&frames);
    return sites;
}

void wait_sites_begin_table(const struct selection *selection, const char *if_none,
                            struct table *table)
{
    static const struct column columns[SITE_COLUMNS] = {
        [SITE_KIND] = {"kind", "Kind", COLUMN_TEXT, SOURCE_EXACT, false},
        [SITE_CALL] = {"call", NULL, COLUMN_TEXT, SOURCE_EXACT, false},
        [SITE_CALLER] = {"caller", "Caller", COLUMN_TEXT, SOURCE_EXACT, false},
        [SITE_OBJECT] = {"object", NULL, COLUMN_TEXT, SOURCE_EXACT, false},
        [SITE_FILE] = {"file", NULL, COLUMN_PATH, SOURCE_EXACT, false},
        [SITE_LINE] = {"line", NULL, COLUMN_ID, SOURCE_EXACT, false},
        [SITE_PLACE] = {NULL, "Place", COLUMN_PATH, SOURCE_EXACT, true},
        [SITE_WALL] = {"wall_s", "Wall s", COLUMN_SECONDS, SOURCE_TIMED, false},
        [SITE_BLOCKED] = {"blocked_s", "Blocked s", COLUMN_SECONDS, SOURCE_TIMED, true},
        [SITE_CALLS] = {"calls", "Calls", COLUMN_COUNT, SOURCE_EXACT, false},
        [SITE_OPEN_CALLS] = {"open_calls", NULL, COLUMN_COUNT, SOURCE_EXACT, false},
        [SITE_IS_ESTIMATE] = {"is_estimate", NULL, COLUMN_FLAG, SOURCE_EXACT, false},
        [SITE_ACTIVE] = {NULL, NULL, COLUMN_SECONDS, SOURCE_TIMED, false},
    };
    const struct profile *profile = selection->profile;

    table_add_columns(table, columns, SITE_COLUMNS);
    table->sort_column = SITE_ACTIVE;
    if (!profile->thread_times.count && !profile->waits.count)
        table->if_empty = NO_WAITS;
    else
        table->if_empty = filter_cuts_waits(&selection->filter) ? WAITS_ARE_TOTALS : if_none;
}

union cell *wait_sites_add_row(const struct profile *profile, const struct wait_site *site,
                               struct table *table)
{
    union cell *row = table_add_row(table, NONE);
    struct frame caller = site->caller;

    row[SITE_KIND] = cell_text(wait_kind_name(site->sum.kind));
    row[SITE_CALL] = cell_text(site->sum.call);
    row[SITE_CALLER] = cell_text("[unknown]");
    row[SITE_OBJECT] = cell_text("");
    row[SITE_FILE] = cell_text(caller.file == NONE ? "" : profile->files.items[caller.file].path);
    row[SITE_LINE] = cell_whole(caller.line);
    row[SITE_WALL] = cell_whole(site->sum.wall_ns);
    row[SITE_BLOCKED] = cell_whole(site->sum.blocked_ns);
    row[SITE_CALLS] = cell_whole(site->sum.calls);
    row[SITE_OPEN_CALLS] = cell_whole(site->sum.open_calls);
    row[SITE_IS_ESTIMATE] = cell_whole(site->sum.is_wall_estimate);
    if (site->sum.is_wall_estimate)
        table->columns.items[SITE_WALL].source = SOURCE_ESTIMATE;
    if (site->sum.is_wall_estimate || site->sum.is_blocked_estimate)
        table->columns.items[SITE_BLOCKED].source = SOURCE_ESTIMATE;
    row[SITE_ACTIVE] = cell_whole(site->active_ns);
    if (site->idle_ns > site->sum.wall_ns / 2)
        VEC_LAST(&table->rows)->style = ROW_FAINT;
    if (caller.function != NONE) {
        const struct function *function = &profile->functions.items[caller.function];

        row[SITE_CALLER] = cell_text(function->name);
        row[SITE_OBJECT] = cell_text(profile->objects.items[function->object].name);
        row[SITE_PLACE] = columns_place_text(table, profile, caller);
    }
    return row;
}
