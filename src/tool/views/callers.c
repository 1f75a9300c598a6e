/* The `callers` view: under each function its callers and, if it was asked for, its callees. */
#include "common/base/alloc.h"
#include "tool/views/columns.h"
#include "tool/views/view.h"

#include <string.h>

enum relation { RELATION_FUNCTION, RELATION_CALLER, RELATION_CALLEE };
enum { RELATION, OF, LABEL };

static const struct column columns[] = {
    [RELATION] = {.key = "relation"},
    [OF] = {.key = "function"},
    [LABEL] = {.title = "Function"},
};

struct call {
    uint32_t caller, callee;
};

struct builder {
    const struct selection *selection;
    struct table *table;
    size_t place;
    struct tally_columns times;
    uint32_t *rows; /* by function; NONE if it has no row of its own */
    struct map call_keys;
    VEC(struct call) calls; /* by key */
};

static uint32_t call_key(const struct selection *selection, struct placed_frame placed,
                         void *context)
{
    const struct frame *frames = selection->profile->frames.items;
    struct builder *builder = context;

    if (placed.caller == NONE)
        return NONE;
    struct call call = {frames[placed.caller].function, frames[placed.frame].function};
    if (builder->rows[call.caller] == NONE && builder->rows[call.callee] == NONE)
        return NONE;
    uint32_t fresh = (uint32_t)builder->calls.count;
    uint32_t key = map_intern(&builder->call_keys, map_pair(call.caller, call.callee), fresh);
    if (key == fresh)
        VEC_PUSH(&builder->calls, call);
    return key;
}

/* A row for `function`, which stands in this relation to `of`. */
static void add_row(struct builder *builder, uint32_t function, enum relation relation, uint32_t of,
                    const struct tally *tally)
{
    static const char *const names[] = {"function", "caller", "callee"};
    static const char *const arrows[] = {"", "<- ", "-> "};
    const struct profile *profile = builder->selection->profile;
    struct table *table = builder->table;
    union cell *row = table_add_row(table, builder->rows[of]);

    row[RELATION] = cell_text(names[relation]);
    row[OF] = cell_text(profile->functions.items[of].name);
    row[LABEL] = cell_text(arena_format(&table->text, "%s%s", arrows[relation],
                                        profile->functions.items[function].name));
    columns_fill_place(table, row + builder->place, profile, definition_of(profile, function));
    columns_fill_tally(&builder->times, row, tally);
    VEC_LAST(&table->rows)->group = relation;
    VEC_LAST(&table->rows)->style = relation == RELATION_FUNCTION ? ROW_STRONG : ROW_PLAIN;
}

static void add_functions(struct builder *builder)
{
    const bool *wanted = builder->selection->functions;
    struct tallies tallies = tally_functions(builder->selection);

    for (uint32_t function = 0; function < tallies.by_key.count; function++) {
        const struct tally *tally = &tallies.by_key.items[function];

        if (cost_is_zero(tally->total) || (wanted && !wanted[function]))
            continue;
        add_row(builder, function, RELATION_FUNCTION, function, tally);
        builder->rows[function] = (uint32_t)builder->table->rows.count - 1;
    }
    VEC_FREE(&tallies.by_key);
}

static void add_calls(struct builder *builder)
{
    struct tallies tallies = tally_frames(builder->selection, call_key, builder);

    for (size_t key = 0; key < builder->calls.count; key++) {
        struct call call = builder->calls.items[key];

        if (builder->rows[call.callee] != NONE)
            add_row(builder, call.caller, RELATION_CALLER, call.callee, &tallies.by_key.items[key]);
        if (builder->rows[call.caller] != NONE && builder->selection->functions)
            add_row(builder, call.callee, RELATION_CALLEE, call.caller, &tallies.by_key.items[key]);
    }
    VEC_FREE(&tallies.by_key);
}

void view_callers(const struct view_request *request, struct table *table)
{
    const struct selection *selection = request->selection;
    size_t function_count = selection->profile->functions.count;
    struct builder builder = {.selection = selection, .table = table};

    table_add_columns(table, columns, COUNT_OF(columns));
    builder.place = columns_add_place(table, "Defined at");
    builder.times =
        columns_add_tally(table, selection, selection->functions ? EMPHASIS_TOTAL : EMPHASIS_SELF);
    table->columns.items[builder.place + PLACE_NAME].title = NULL;
    table->is_tree = true;
    table->tree_column = LABEL;

    builder.rows = alloc_array(function_count, sizeof *builder.rows);
    memset(builder.rows, 0xff, function_count * sizeof *builder.rows);
    add_functions(&builder);
    add_calls(&builder);
    columns_settle_ties(&builder.times, table);
    free(builder.rows);
    map_free(&builder.call_keys);
    VEC_FREE(&builder.calls);
}
