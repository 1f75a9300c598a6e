/* The `objects` view. */
#include "common/base/alloc.h"
#include "tool/views/columns.h"
#include "tool/views/view.h"

enum { NAME, NAMES, PATH, BUILD_ID };

static const struct column columns[] = {
    [NAME] = {.key = "name", .title = "Object"},
    [NAMES] = {.key = "state", .title = "Names"},
    [PATH] = {.key = "path", .type = COLUMN_PATH},
    [BUILD_ID] = {.key = "build_id"},
};

static const char *const state_names[] = {
    [OBJECT_DEBUG_INFO] = "debug_info", [OBJECT_SYMBOLS] = "symbols",
    [OBJECT_STRIPPED] = "stripped",     [OBJECT_CHANGED] = "changed",
    [OBJECT_MISSING] = "missing",       [OBJECT_NO_FILE] = "no_file",
};

static uint32_t object_key(const struct selection *selection, struct placed_frame placed,
                           void *context)
{
    const struct profile *profile = selection->profile;

    (void)context;
    return profile->locations.items[profile->stacks.items[placed.stack].location].object;
}

void view_objects(const struct view_request *request, struct table *table)
{
    struct tallies tallies = tally_frames(request->selection, object_key, NULL);

    table_add_columns(table, columns, COUNT_OF(columns));
    struct tally_columns times = columns_add_tally(table, request->selection, EMPHASIS_SELF);
    for (size_t i = 0; i < tallies.by_key.count; i++) {
        const struct object *object = &request->selection->profile->objects.items[i];

        if (cost_is_zero(tallies.by_key.items[i].total))
            continue;
        union cell *row = table_add_row(table, NONE);
        row[NAME] = cell_text(object->name);
        row[NAMES] = cell_text(state_names[object->state]);
        row[PATH] = cell_text(object->path);
        row[BUILD_ID] = cell_text(object->build_id);
        columns_fill_tally(&times, row, &tallies.by_key.items[i]);
    }
    columns_settle_ties(&times, table);
    VEC_FREE(&tallies.by_key);
}
