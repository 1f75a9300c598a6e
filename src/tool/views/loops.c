/* The `loops` view. */
#include "common/base/alloc.h"
#include "common/isa/graph.h"
#include "tool/views/columns.h"
#include "tool/views/loop_list.h"
#include "tool/views/view.h"

#include <inttypes.h>

enum { LAST_LINE, HOLDER, IDENTITY, ADDRESS, INNERMOST, CALLS, IRREDUCIBLE, PARTIAL, REMARK };
enum { VECTOR_PERCENT, VECTOR_BITS, VECTOR_OF, VECTOR_SOURCE };
enum {
    ENTRIES,
    ITERATIONS,
    HEADER_RUNS,
    TRIPS,
    INSTRUCTIONS,
    FLOPS,
    LOADS,
    STORES,
    BYTES,
    BYTES_A_FLOP,
    NEST_INSTRUCTIONS,
    NEST_FLOPS,
};

struct layout {
    struct table *table;
    const struct profile *profile;
    struct tally_columns times;
    size_t place, facts, vector, counts;
    bool is_counted;
};

static size_t add_facts(struct table *table)
{
    static const struct column columns[] = {
        [LAST_LINE] = {.key = "last_line", .type = COLUMN_ID},
        [HOLDER] = {.key = "holder"},
        [IDENTITY] = {.key = "loop"},
        [ADDRESS] = {.key = "address"},
        [INNERMOST] = {.key = "innermost", .type = COLUMN_FLAG},
        [CALLS] = {.key = "has_calls", .type = COLUMN_FLAG},
        [IRREDUCIBLE] = {.key = "irreducible", .type = COLUMN_FLAG},
        [PARTIAL] = {.key = "partial", .type = COLUMN_FLAG},
        [REMARK] = {.title = "Remark", .is_spare = true},
    };

    return table_add_columns(table, columns, COUNT_OF(columns));
}

static size_t add_vector(struct table *table, bool is_counted)
{
    enum source source = is_counted ? SOURCE_MIXED : SOURCE_ESTIMATE;
    const struct column columns[] = {
        [VECTOR_PERCENT] = {"vector_percent", "Vector", COLUMN_PERCENT, source, false},
        [VECTOR_BITS] = {"vector_bits", "Bits", COLUMN_COUNT, source, false},
        [VECTOR_OF] = {.key = "vector_of"},
        [VECTOR_SOURCE] = {.key = "vector_source"},
    };

    return table_add_columns(table, columns, COUNT_OF(columns));
}

static size_t add_counts(struct table *table)
{
    static const struct column columns[] = {
        [ENTRIES] = {"entries", "Entries", COLUMN_COUNT, SOURCE_EXACT, true},
        [ITERATIONS] = {"iterations", "Iterations", COLUMN_COUNT, SOURCE_EXACT, true},
        [HEADER_RUNS] = {"header_runs", NULL, COLUMN_COUNT, SOURCE_EXACT, false},
        [TRIPS] = {"mean_trips", "Trips", COLUMN_REAL, SOURCE_EXACT, false},
        [INSTRUCTIONS] = {"instructions", "Instructions", COLUMN_COUNT, SOURCE_EXACT, false},
        [FLOPS] = {"flops", "FLOPs", COLUMN_COUNT, SOURCE_EXACT, false},
        [LOADS] = {"loads", NULL, COLUMN_COUNT, SOURCE_EXACT, false},
        [STORES] = {"stores", NULL, COLUMN_COUNT, SOURCE_EXACT, false},
        [BYTES] = {"accessed_bytes", NULL, COLUMN_COUNT, SOURCE_EXACT, false},
        [BYTES_A_FLOP] = {"bytes_per_flop", "B/FLOP", COLUMN_REAL, SOURCE_EXACT, true},
        [NEST_INSTRUCTIONS] = {"nest_instructions", NULL, COLUMN_COUNT, SOURCE_EXACT, false},
        [NEST_FLOPS] = {"nest_flops", NULL, COLUMN_COUNT, SOURCE_EXACT, false},
    };

    return table_add_columns(table, columns, COUNT_OF(columns));
}

static struct layout lay_out(struct table *table, const struct selection *selection,
                             bool is_counted)
{
    struct layout layout = {
        .table = table, .profile = selection->profile, .is_counted = is_counted};

    layout.place = columns_add_place(table, "Lines");
    layout.facts = add_facts(table);
    layout.times = columns_add_tally(table, selection, EMPHASIS_TOTAL);
    /* Of the times, text keeps the shares: the loop's own figures need the room. */
    for (size_t i = layout.times.first; i < table->columns.count; i++)
        if (table->columns.items[i].type != COLUMN_PERCENT)
            table->columns.items[i].title = NULL;
    layout.vector = add_vector(table, is_counted);
    if (is_counted) {
        layout.counts = add_counts(table);
        table->sort_column = layout.counts + NEST_INSTRUCTIONS;
    }
    table->is_tree = true;
    table->tree_column = layout.place + PLACE_NAME;
    return layout;
}

static union cell cell_ratio(uint64_t part, uint64_t unit)
{
    return unit ? (union cell){.real = (double)part / (double)unit} : CELL_ABSENT;
}

static void fill_work(union cell *cells, const struct loop_work *own, const struct loop_work *nest)
{
    cells[INSTRUCTIONS] = cell_whole(own->of[COUNT_INSTRUCTIONS]);
    cells[FLOPS] = cell_whole(loop_work_flops(own));
    cells[LOADS] = cell_whole(own->of[COUNT_LOADS]);
    cells[STORES] = cell_whole(own->of[COUNT_STORES]);
    cells[BYTES] = cell_whole(loop_work_bytes(own));
    cells[BYTES_A_FLOP] = cell_ratio(loop_work_bytes(own), loop_work_flops(own));
    cells[NEST_INSTRUCTIONS] = cell_whole(nest->of[COUNT_INSTRUCTIONS]);
    cells[NEST_FLOPS] = cell_whole(loop_work_flops(nest));
}

static void fill_trips(union cell *cells, const struct loop *loop)
{
    if (!loop->has_iterations)
        return;
    cells[ITERATIONS] = cell_whole(loop->iterations);
    cells[HEADER_RUNS] = cell_whole(loop->header_runs);
    if (loop->has_entries) {
        cells[ENTRIES] = cell_whole(loop->entries);
        cells[TRIPS] = cell_ratio(loop->iterations, loop->entries);
    }
}

static void fill_vector(union cell *cells, const struct loop *loop)
{
    const struct loop_work *work = loop_own_work(loop);

    cells[VECTOR_PERCENT].real = 100 * loop_work_vector_share(work);
    cells[VECTOR_BITS] = work->vector_bits ? cell_whole(work->vector_bits) : CELL_ABSENT;
    cells[VECTOR_OF] = cell_text(loop_work_share_is_of_flops(work) ? "flops" : "instructions");
    cells[VECTOR_SOURCE] =
        cell_text(source_name(work == &loop->own ? SOURCE_EXACT : SOURCE_ESTIMATE));
}

static const char *remark_on(const struct layout *layout, const struct loop *loop)
{
    if (loop->is_irreducible)
        return "several ways in";
    if (loop->is_partial)
        return "body may be larger";
    if (loop->place.function != loop->holder)
        return arena_format(&layout->table->text, "inlined in %s",
                            layout->profile->functions.items[loop->holder].name);
    return NULL;
}

static void add_loop(const struct layout *layout, const struct loop *loop, uint32_t parent_row)
{
    struct table *table = layout->table;
    union cell *row = table_add_row(table, parent_row), *facts = row + layout->facts;

    columns_fill_place(table, row + layout->place, layout->profile, loop->place);
    row[layout->place + PLACE_TEXT] = cell_text(loop_lines_text(layout->profile, loop, table));
    facts[LAST_LINE] = cell_whole(loop->last_line);
    facts[HOLDER] = cell_text(layout->profile->functions.items[loop->holder].name);
    facts[IDENTITY] = cell_text(loop_identity(layout->profile, loop, &table->text));
    facts[ADDRESS] = cell_text(arena_format(&table->text, "0x%" PRIx64, loop->header));
    facts[INNERMOST] = cell_whole(loop->is_innermost);
    facts[CALLS] = cell_whole(loop->has_calls);
    facts[IRREDUCIBLE] = cell_whole(loop->is_irreducible);
    facts[PARTIAL] = cell_whole(loop->is_partial);
    facts[REMARK] = cell_text(remark_on(layout, loop));
    columns_fill_tally(&layout->times, row, &loop->time);
    fill_vector(row + layout->vector, loop);
    /* A loop that was sampled but has no counts was not counted, or the filter leaves them out. */
    if (layout->is_counted && loop->nest.of[COUNT_INSTRUCTIONS]) {
        fill_work(row + layout->counts, &loop->own, &loop->nest);
        fill_trips(row + layout->counts, loop);
    }
}

static void add_unstored(const struct layout *layout, const struct loop_list *list)
{
    if (cost_is_zero(list->unstored_time) && !list->unstored_work.of[COUNT_INSTRUCTIONS])
        return;
    union cell *row = table_add_row(layout->table, NONE);

    VEC_LAST(&layout->table->rows)->style = ROW_FAINT;
    row[layout->place + PLACE_NAME] = cell_text("[code not stored]");
    row[layout->place + PLACE_FULL_NAME] = row[layout->place + PLACE_NAME];
    row[layout->facts + REMARK] = cell_text("its loops are unknown");
    columns_fill_tally(&layout->times, row,
                       &(struct tally){list->unstored_time, list->unstored_time});
    if (layout->is_counted)
        fill_work(row + layout->counts, &list->unstored_work, &list->unstored_work);
}

static const char *legend_of(const struct layout *layout)
{
    if (!layout->profile->code.count)
        return "This result holds no machine code, so its loops are unknown. Record without "
               "--no-source to store it.";
    if (layout->is_counted)
        return "Iterations are the machine code's: an unrolled or vectorised loop makes fewer than "
               "its source. Counts leave out inner loops and calls. Bytes are those accessed, not "
               "DRAM traffic.";
    if (layout->profile->run.counting != COUNTING_NONE)
        return "Counts cover the whole run, so --time and --region leave them out. Vector is "
               "estimated from each loop's instructions.";
    return "Vector is estimated from each loop's instructions. 'sonde count' makes it exact, and "
           "adds trip counts and FLOPs.";
}

void view_loops(const struct view_request *request, struct table *table)
{
    struct loop_list list = loop_list_make(request->selection);
    struct layout layout = lay_out(table, request->selection, list.is_counted);
    uint32_t *rows = graph_no_indexes(list.loops.count);

    for (size_t i = 0; i < list.loops.count; i++) {
        const struct loop *loop = &list.loops.items[i];

        if (cost_is_zero(loop->time.total) && !loop->nest.of[COUNT_INSTRUCTIONS])
            continue;
        rows[i] = (uint32_t)table->rows.count;
        add_loop(&layout, loop, loop->parent == NONE ? NONE : rows[loop->parent]);
    }
    add_unstored(&layout, &list);
    table->legend = legend_of(&layout);
    table->if_empty = "No loop was seen to run.";
    free(rows);
    loop_list_free(&list);
}
