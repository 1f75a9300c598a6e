/* The `mpi` view: a row for each MPI function and source line that calls it. */
#include "common/base/alloc.h"
#include "tool/views/columns.h"
#include "tool/views/lateness.h"
#include "tool/views/spread.h"
#include "tool/views/view.h"

#include <string.h>

enum { CALL, CALLER, OBJECT, FILE_PATH, LINE, PLACE, WALL, CALLS, BYTES };

static const struct column columns[] = {
    [CALL] = {"call", "Call", COLUMN_TEXT, SOURCE_EXACT, false},
    [CALLER] = {"caller", "Caller", COLUMN_TEXT, SOURCE_EXACT, false},
    [OBJECT] = {"object", NULL, COLUMN_TEXT, SOURCE_EXACT, false},
    [FILE_PATH] = {"file", NULL, COLUMN_PATH, SOURCE_EXACT, false},
    [LINE] = {"line", NULL, COLUMN_ID, SOURCE_EXACT, false},
    [PLACE] = {NULL, "Place", COLUMN_PATH, SOURCE_EXACT, true},
    [WALL] = {"wall_s", "Wall s", COLUMN_SECONDS, SOURCE_TIMED, false},
    [CALLS] = {"calls", "Calls", COLUMN_COUNT, SOURCE_EXACT, false},
    [BYTES] = {"message_bytes", "Bytes", COLUMN_COUNT, SOURCE_EXACT, false},
};

struct site {
    const char *call;
    struct frame caller;
    uint64_t calls, wall_ns, bytes;
};

struct sites {
    const struct profile *profile;
    VEC(struct site) list;
    uint32_t *of_record; /* beside `mpi_calls`; NONE if it is not selected */
};

static void find_sites(const struct selection *selection, struct sites *sites)
{
    const struct profile *profile = selection->profile;
    struct bytes_map names = {0}, keys = {0};

    for (size_t i = 0; i < profile->mpi_calls.count; i++) {
        const struct mpi_call *call = &profile->mpi_calls.items[i];

        sites->of_record[i] = NONE;
        if (!selection->threads[call->thread])
            continue;
        struct frame caller = caller_of_call(selection, call);
        uint32_t key[] = {
            bytes_map_intern(&names, call->name, strlen(call->name), (uint32_t)names.count),
            caller.function, caller.file, caller.line};
        uint32_t at = bytes_map_intern(&keys, key, sizeof key, (uint32_t)sites->list.count);

        if (at >= sites->list.count)
            VEC_PUSH(&sites->list, (struct site){.call = call->name, .caller = caller});
        sites->list.items[at].calls += call->calls;
        sites->list.items[at].wall_ns += call->wall_ns;
        sites->list.items[at].bytes += call->bytes;
        sites->of_record[i] = at;
    }
    bytes_map_free(&names);
    bytes_map_free(&keys);
}

static uint32_t thread_of(const void *context, size_t record)
{
    const struct sites *sites = context;

    return sites->of_record[record] == NONE ? NONE : sites->profile->mpi_calls.items[record].thread;
}

static void give(const void *context, size_t record, struct spreader *spreader)
{
    const struct sites *sites = context;

    spreader_add(spreader, sites->of_record[record],
                 sites->profile->mpi_calls.items[record].wall_ns);
}

static union cell *add_row(struct table *table, const struct profile *profile,
                           const struct site *site)
{
    union cell *row = table_add_row(table, NONE);
    struct frame caller = site->caller;

    row[CALL] = cell_text(site->call);
    row[CALLER] = cell_text("[unknown]");
    row[OBJECT] = cell_text("");
    row[FILE_PATH] = cell_text(caller.file == NONE ? "" : profile->files.items[caller.file].path);
    row[LINE] = cell_whole(caller.line);
    row[WALL] = cell_whole(site->wall_ns);
    row[CALLS] = cell_whole(site->calls);
    row[BYTES] = cell_whole(site->bytes);
    if (caller.function != NONE) {
        const struct function *function = &profile->functions.items[caller.function];

        row[CALLER] = cell_text(function->name);
        row[OBJECT] = cell_text(profile->objects.items[function->object].name);
        row[PLACE] = columns_place_text(table, profile, caller);
    }
    return row;
}

void view_mpi(const struct view_request *request, struct table *table)
{
    const struct selection *selection = request->selection;
    const struct profile *profile = selection->profile;
    struct sites sites = {.profile = profile};

    table_add_columns(table, columns, COUNT_OF(columns));
    table->sort_column = WALL;
    if (filter_cuts_calls(&selection->filter)) {
        table->if_empty = "MPI's timers cover the whole run, so they cannot follow --time, "
                          "--region or --function.";
        return;
    }
    table->if_empty = selection->rank_count ? "No MPI call was recorded." : NO_JOB;
    sites.of_record = alloc_array(profile->mpi_calls.count, sizeof *sites.of_record);
    find_sites(selection, &sites);

    struct spread_source source = {profile->mpi_calls.count, sites.list.count, thread_of, give,
                                   &sites};
    struct spreads spreads = spreads_of(selection, RANKS_MEASURED, &source);
    size_t spread = spread_add_columns(table, "wall", SOURCE_TIMED, spreads.rank_count > 1);
    if (spreads.rank_count > 1) {
        table->columns.items[WALL].is_spare = table->columns.items[BYTES].is_spare = true;
        table->legend = "Mean s, Min s and Max s are the wall time of one rank; the rank at each "
                        "end follows it. The other measures add up all ranks.";
    }
    for (size_t i = 0; i < sites.list.count; i++) {
        union cell *row = add_row(table, profile, &sites.list.items[i]);

        if (spreads.by_key)
            spread_fill(row + spread, &spreads.by_key[i]);
    }
    free(spreads.by_key);
    free(sites.of_record);
    VEC_FREE(&sites.list);
}
