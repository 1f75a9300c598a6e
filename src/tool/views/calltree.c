/* The `calltree` view. */
#include "common/base/alloc.h"
#include "tool/views/columns.h"
#include "tool/views/view.h"

enum {
    LONGEST_CYCLE = 16, /* in functions: a longer one is not folded */
    CHAIN_ENDS = 6,     /* rows that stay at each end of an abridged chain */
    LEAST_ABRIDGED = 8,
};
enum { RECURSIVE, DEEPEST, RECURSION };

static const struct column columns[] = {
    [RECURSIVE] = {.key = "recursive", .type = COLUMN_FLAG},
    [DEEPEST] = {.key = "deepest_frame", .type = COLUMN_ID},
    [RECURSION] = {.title = "Recursion"},
};

/* A parent comes before its children. */
struct node {
    uint32_t parent, function;
    uint32_t deepest; /* the most frames on a real stack up to this node */
    uint32_t children;
    uint32_t chain_above, chain_below; /* neighbours through which the same time only passes */
    bool is_recursive;
    struct tally tally;
};

struct tree {
    const struct view_request *request;
    VEC(struct node) nodes;
    struct map calls; /* from a node and a function to the node that the call leads to */
};

/* If the call makes the path end in the same functions twice over, as in a b c b c, this is the
 * node where the first round ended. Dropping a whole round invents no call and loses no function.
 */
static uint32_t find_earlier_round(const struct tree *tree, uint32_t parent, uint32_t function)
{
    uint32_t nodes[2 * LONGEST_CYCLE] = {NONE}, functions[2 * LONGEST_CYCLE] = {function};
    size_t length = 1;

    for (; parent != NONE && length < COUNT_OF(nodes); parent = tree->nodes.items[parent].parent) {
        nodes[length] = parent;
        functions[length++] = tree->nodes.items[parent].function;
    }
    for (size_t period = 1; 2 * period <= length; period++) {
        size_t same = 0;

        while (same < period && functions[same] == functions[period + same])
            same++;
        if (same == period)
            return nodes[period];
    }
    return NONE;
}

static uint32_t follow_call(struct tree *tree, uint32_t parent, uint32_t function)
{
    uint64_t call = map_pair(parent, function);
    uint32_t node = map_find(&tree->calls, call);

    if (node != NONE)
        return node;
    if (!tree->request->unfold)
        node = find_earlier_round(tree, parent, function);
    if (node != NONE) {
        tree->nodes.items[node].is_recursive = true;
    } else {
        node = (uint32_t)tree->nodes.count;
        VEC_PUSH(&tree->nodes, (struct node){.parent = parent, .function = function});
    }
    map_set(&tree->calls, call, node);
    return node;
}

/* Where a stack ends in the tree. With --function, the frames outside it have no node. */
struct position {
    uint32_t node, depth;
};

static struct position follow_stack(struct tree *tree, struct position at, uint32_t stack)
{
    const struct selection *selection = tree->request->selection;
    struct frame_range frames = selection_frames(selection, stack);

    for (uint32_t frame = frames.end; frame-- > frames.first;) {
        uint32_t function = selection->profile->frames.items[frame].function;

        at.depth++;
        if (at.node == NONE && selection->functions && !selection->functions[function])
            continue;
        at.node = follow_call(tree, at.node, function);
        if (tree->nodes.items[at.node].deepest < at.depth)
            tree->nodes.items[at.node].deepest = at.depth;
    }
    if (at.node != NONE)
        cost_add(&tree->nodes.items[at.node].tally.self, selection->stack_costs[stack]);
    return at;
}

static void grow(struct tree *tree)
{
    const struct profile *profile = tree->request->selection->profile;
    struct cost *subtrees = tally_subtrees(tree->request->selection);
    struct position *positions = alloc_array(profile->stacks.count, sizeof *positions);

    VEC_RESERVE(&tree->nodes, 1);
    for (uint32_t stack = 0; stack < profile->stacks.count; stack++) {
        uint32_t parent = profile->stacks.items[stack].parent;

        if (!cost_is_zero(subtrees[stack]))
            positions[stack] = follow_stack(
                tree, parent == NONE ? (struct position){NONE, 0} : positions[parent], stack);
    }
    free(positions);
    free(subtrees);
    map_free(&tree->calls);
    for (size_t i = tree->nodes.count; i-- > 0;) {
        struct node *node = &tree->nodes.items[i];

        cost_add(&node->tally.total, node->tally.self);
        if (node->parent != NONE) {
            cost_add(&tree->nodes.items[node->parent].tally.total, node->tally.total);
            tree->nodes.items[node->parent].children++;
        }
    }
}

/* The node's parent, if that passes all its time on to the node. */
static struct node *chained_parent(const struct tree *tree, const struct node *node)
{
    struct node *parent = node->parent == NONE ? NULL : &tree->nodes.items[node->parent];

    return parent && parent->children == 1 && cost_is_zero(parent->tally.self) ? parent : NULL;
}

static void measure_chains(struct tree *tree)
{
    VEC_EACH(node, &tree->nodes) {
        const struct node *parent = chained_parent(tree, node);
        node->chain_above = parent ? parent->chain_above + 1 : 0;
    }
    for (size_t i = tree->nodes.count; i-- > 0;) {
        struct node *parent = chained_parent(tree, &tree->nodes.items[i]);
        if (parent)
            parent->chain_below = tree->nodes.items[i].chain_below + 1;
    }
}

/* If the node lies in the middle of a long chain, the number of nodes there; else 0. */
static uint32_t abridged_count(const struct node *node)
{
    if (node->chain_above < CHAIN_ENDS || node->chain_below < CHAIN_ENDS)
        return 0;
    uint32_t count = node->chain_above + node->chain_below + 1 - 2 * CHAIN_ENDS;
    return count >= LEAST_ABRIDGED ? count : 0;
}

static bool has_row(const struct node *node)
{
    return !abridged_count(node) || node->chain_above == CHAIN_ENDS;
}

/* A power of two that the totals of all the needed rows reach, or 0. */
static uint64_t least_needed_ns(const struct tree *tree)
{
    size_t by_top_bit[64] = {0}, count = 0;

    VEC_EACH(node, &tree->nodes)
        if (has_row(node) && cost_active_ns(node->tally.total))
            by_top_bit[63 - __builtin_clzll(cost_active_ns(node->tally.total))]++;
    for (int bit = 63; bit >= 0 && tree->request->needed_rows; bit--) {
        count += by_top_bit[bit];
        if (count >= tree->request->needed_rows)
            return 1ULL << bit;
    }
    return 0;
}

static void fill_recursion(struct table *table, union cell *cells, const struct node *node)
{
    cells[RECURSIVE] = cell_whole(node->is_recursive);
    cells[DEEPEST] = cell_whole(node->deepest);
    if (node->is_recursive)
        cells[RECURSION] = cell_text(arena_format(&table->text, "to depth %u", node->deepest));
}

static void add_rows(const struct tree *tree, struct table *table)
{
    const struct selection *selection = tree->request->selection;
    size_t place = columns_add_place(table, "Defined at");
    size_t recursion = table_add_columns(table, columns, COUNT_OF(columns));
    struct tally_columns times = columns_add_tally(table, selection, EMPHASIS_TOTAL);
    uint32_t *rows = alloc_array(tree->nodes.count, sizeof *rows);
    uint64_t least_ns = least_needed_ns(tree);

    table->is_tree = table->has_guides = true;
    table->tree_column = place + PLACE_NAME;
    table->columns.items[place + PLACE_TEXT].is_spare = true;
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const struct node *node = &tree->nodes.items[i];
        uint32_t abridged = abridged_count(node);

        rows[i] = node->parent == NONE ? NONE : rows[node->parent];
        if (!has_row(node) || cost_active_ns(node->tally.total) < least_ns) {
            table->left_out += has_row(node);
            continue;
        }
        union cell *row = table_add_row(table, rows[i]);
        rows[i] = (uint32_t)table->rows.count - 1;
        columns_fill_tally(&times, row, &node->tally);
        if (abridged) {
            row[place + PLACE_NAME] =
                cell_text(arena_format(&table->text, "[%u more calls]", abridged));
            VEC_LAST(&table->rows)->style = ROW_FAINT;
        } else {
            columns_fill_place(table, row + place, selection->profile,
                               definition_of(selection->profile, node->function));
            fill_recursion(table, row + recursion, node);
        }
    }
    free(rows);
}

void view_calltree(const struct view_request *request, struct table *table)
{
    struct tree tree = {.request = request};

    grow(&tree);
    if (request->abridge)
        measure_chains(&tree);
    add_rows(&tree, table);
    VEC_FREE(&tree.nodes);
}
