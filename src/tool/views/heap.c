/* The `heap` view: a row for each line that allocates. `heaptree` hangs its callers under it. */
#include "tool/views/heap.h"

#include "common/base/alloc.h"
#include "tool/views/columns.h"
#include "tool/views/view.h"

#include <string.h>

enum { ALLOCATIONS, BYTES, AT_PEAK, STACK_PEAK, LEAKS, LEAKED_BYTES };

static const struct column columns[] = {
    [ALLOCATIONS] = {"allocations", "Allocs", COLUMN_COUNT, SOURCE_EXACT, false},
    [BYTES] = {"allocated_bytes", "Bytes", COLUMN_COUNT, SOURCE_EXACT, false},
    [AT_PEAK] = {"at_peak_bytes", "At peak", COLUMN_COUNT, SOURCE_EXACT, false},
    [STACK_PEAK] = {"stack_peak_bytes", "Own peak", COLUMN_COUNT, SOURCE_EXACT, true},
    [LEAKS] = {"leaks", "Leaks", COLUMN_COUNT, SOURCE_EXACT, true},
    [LEAKED_BYTES] = {"leaked_bytes", "Leaked", COLUMN_COUNT, SOURCE_EXACT, false},
};

/* A parent comes before its children, which are its callers. */
struct node {
    uint32_t parent;
    struct frame place;
    struct heap_figures sum;
};

struct tree {
    const struct selection *selection;
    VEC(struct node) nodes;
    struct bytes_map keys;
};

static uint32_t add_to_node(struct tree *tree, uint32_t parent, struct frame place,
                            struct heap_figures figures)
{
    uint32_t key[] = {parent, place.function, place.file, place.line};
    uint32_t node = bytes_map_intern(&tree->keys, key, sizeof key, (uint32_t)tree->nodes.count);

    if (node >= tree->nodes.count)
        VEC_PUSH(&tree->nodes, (struct node){.parent = parent, .place = place});
    heap_figures_add(&tree->nodes.items[node].sum, figures);
    return node;
}

/* False at the root, and at main, whose callers are the same for all. */
static bool step_out(const struct selection *selection, struct stack_frame *at)
{
    const struct profile *profile = selection->profile;
    uint32_t function = profile->frames.items[at->frame].function;

    if (strcmp(profile->functions.items[function].name, "main") == 0)
        return false;
    if (++at->frame < selection_frames(selection, at->stack).end)
        return true;
    at->stack = profile->stacks.items[at->stack].parent;
    if (at->stack == NONE)
        return false;
    at->frame = selection_frames(selection, at->stack).first;
    return true;
}

/* Unless the user unfolds it, a function's calls of itself are one row. */
static void add_callers(struct tree *tree, uint32_t node, struct stack_frame at,
                        struct heap_figures figures, bool unfold)
{
    for (uint32_t last_function = NONE; step_out(tree->selection, &at);) {
        struct frame place = tree->selection->profile->frames.items[at.frame];

        if (unfold || place.function != last_function)
            node = add_to_node(tree, node, place, figures);
        last_function = place.function;
    }
}

static void grow(struct tree *tree, bool has_callers, bool unfold)
{
    const struct selection *selection = tree->selection;
    const struct profile *profile = selection->profile;
    struct heap_figures *sums = alloc_array(profile->stacks.count, sizeof *sums);
    struct stack_frame *sites = heap_sites_find(profile, selection->filter.no_inline);

    VEC_EACH(total, &profile->heap_totals)
        if (selection_holds_blocks(selection, total))
            heap_figures_add(&sums[total->stack], heap_figures_of(total));
    for (size_t stack = 0; stack < profile->stacks.count; stack++) {
        if (!sums[stack].allocations)
            continue;
        uint32_t node =
            add_to_node(tree, NONE, profile->frames.items[sites[stack].frame], sums[stack]);
        if (has_callers)
            add_callers(tree, node, sites[stack], sums[stack], unfold);
    }
    free(sites);
    free(sums);
    bytes_map_free(&tree->keys);
}

static const char *why_empty(const struct selection *selection)
{
    if (!selection->profile->heaps.count)
        return "No allocations were recorded; 'sonde record --heap' records them.";
    return selection_has_heap(selection)
               ? "Nothing was allocated."
               : "The heap's totals cover the whole run, so they cannot follow --time or --region.";
}

bool heap_is_exact(const struct profile *profile)
{
    static const char *const gaps[] = {"own_malloc",      "own_new",      "go_heap",
                                       "heap_stopped",    "unseen_calls", "unseen_blocks",
                                       "heap_allocations"};

    VEC_EACH(note, &profile->notes)
        for (size_t i = 0; i < COUNT_OF(gaps); i++)
            if (strcmp(note->kind, gaps[i]) == 0)
                return false;
    return true;
}

static void build(const struct view_request *request, struct table *table, bool has_callers)
{
    const struct selection *selection = request->selection;
    struct tree tree = {.selection = selection};
    size_t place = columns_add_place(table, "Line");
    size_t first = table_add_columns(table, columns, COUNT_OF(columns));

    for (size_t i = place; i < first; i++)
        table->columns.items[i].source = SOURCE_EXACT;
    for (size_t i = 0; !heap_is_exact(selection->profile) && i < COUNT_OF(columns); i++)
        table->columns.items[first + i].source = SOURCE_ESTIMATE;
    table->is_tree = table->has_guides = has_callers;
    table->tree_column = place + PLACE_NAME;
    table->sort_column = first + BYTES;
    table->if_empty = why_empty(selection);
    if (selection_has_heap(selection))
        grow(&tree, has_callers, request->unfold);
    table->legend = "These are the blocks of malloc and new, not mmap, stacks or a program's own "
                    "pools. At peak: bytes live when their process had the most in such blocks. "
                    "Own peak: the most that one call stack had live. Leaks, Leaked: blocks and "
                    "bytes not freed when the process ended, whether or not it could still reach "
                    "them.";
    VEC_EACH(node, &tree.nodes) {
        union cell *row = table_add_row(table, node->parent);

        columns_fill_place(table, row + place, selection->profile, node->place);
        row[first + ALLOCATIONS] = cell_whole(node->sum.allocations);
        row[first + BYTES] = cell_whole(node->sum.bytes);
        row[first + AT_PEAK] = cell_whole(node->sum.at_peak_bytes);
        row[first + STACK_PEAK] = cell_whole(node->sum.stack_peak_bytes);
        row[first + LEAKS] = cell_whole(node->sum.leaks);
        row[first + LEAKED_BYTES] = cell_whole(node->sum.leaked_bytes);
    }
    VEC_FREE(&tree.nodes);
}

void view_heap(const struct view_request *request, struct table *table)
{
    build(request, table, false);
}

void view_heaptree(const struct view_request *request, struct table *table)
{
    build(request, table, true);
}
