/* When a region ends with others open inside it, they are either crossed with it or were left
 * open on an error path, and it is too soon to tell. So they are detached: they stay open, but
 * off the current path. If they end later, they get their whole time. If they begin again
 * instead, the old call is abandoned with its time up to the cut. One that was given up (see
 * left_open.h) is listed with no start, so that a late end of it is no slip. */
#include "runtime/regions/general.h"

#include "runtime/regions/left_open.h"
#include "runtime/regions/lookup.h"
#include "runtime/regions/meters.h"
#include "runtime/regions/slips.h"

#include <string.h>

enum region_status general_check_name(const char *text, size_t length,
                                      const struct region_rules *rules)
{
    if (length > 0 && length <= rules->longest_name)
        return REGION_OK;
    slip_tell(RAW_SLIP_BAD_NAME, text ? text : "", length, rules->is_quiet);
    return length ? REGION_NAME_TOO_LONG : REGION_NO_NAME;
}

static struct region *find_on_path(const struct tree *tree, const struct name *name)
{
    for (struct region *node = tree->current; node->links.parent; node = node->links.parent)
        if (node_is_named(node, name))
            return node;
    return NULL;
}

/* The newest, or `detached_count` if there is none. */
static uint32_t find_detached(const struct tree *tree, const struct name *name)
{
    for (uint32_t i = tree->detached_count; i-- > 0;)
        if (node_is_named(tree->detached[i], name))
            return i;
    return tree->detached_count;
}

static void note_detached(struct tree *tree)
{
    tree->detached_names = 0;
    for (uint32_t i = 0; i < tree->detached_count; i++)
        tree->detached_names |= name_bit(tree->detached[i]);
    tree_count_irregular(tree);
}

static void drop_detached(struct tree *tree, uint32_t index)
{
    tree->folded_count -= tree->detached[index]->folded_depth;
    tree->detached[index]->folded_depth = 0;
    memmove(tree->detached + index, tree->detached + index + 1,
            (--tree->detached_count - index) * sizeof(struct region *));
    note_detached(tree);
}

void tree_abandon_detached(struct tree *tree, uint32_t index)
{
    if (tree->detached[index]->raw.start)
        node_abandon(tree->detached[index], tree->detached[index]->raw.cut);
    drop_detached(tree, index);
}

struct region *general_child(struct tree *tree, const struct name *name,
                             const struct region_rules *rules)
{
    struct region *node = tree_child(tree, tree->current, name);

    if (node && !node->first_start) {
        tree->is_quiet = rules->is_quiet;
        if (rules->label_thread && tree->shared.label < 0)
            tree->shared.label = rules->label_thread();
        node_mark_used(node, region_ticks());
    }
    return node;
}

static enum region_status open_child(struct tree *tree, const struct name *name,
                                     const struct region_rules *rules)
{
    struct region *node = general_child(tree, name, rules);

    if (!node)
        return REGION_NO_MEMORY;
    for (uint32_t i; (i = find_detached(tree, name)) < tree->detached_count;)
        tree_abandon_detached(tree, i);
    if (!node->successor)
        node->successor = node;
    if (tree->current->latest_child)
        tree->current->latest_child->successor = node;
    tree_enter(tree, node);
    if (meters_are_on())
        meters_begin(tree, node);
    PUT(node->raw.start, region_ticks());
    return REGION_OK;
}

enum region_status general_begin(const char *text, size_t length, const struct region_rules *rules)
{
    struct tree *tree = tree_of_caller();
    enum region_status status = tree ? general_check_name(text, length, rules) : REGION_NO_MEMORY;

    if (status != REGION_OK)
        return status;
    struct name name = name_of(text, length);
    uint32_t depth = tree->current->links.depth;
    struct region *outer =
        rules->folds_recursion && !tree->skipped_count ? find_on_path(tree, &name) : NULL;

    if (outer) {
        outer->folded_depth++;
        tree->folded_count++;
        left_open_begin_folded(tree, outer);
    } else if (tree->skipped_count || depth >= rules->deepest_timed) {
        tree->skipped_count++;
    } else {
        return depth < rules->deepest ? open_child(tree, &name, rules) : REGION_TOO_DEEP;
    }
    tree_count_irregular(tree);
    return REGION_OK;
}

static void close_node(struct region *node, uint64_t now)
{
    node_close(node, now);
    if (meters_are_on())
        meters_end(node);
}

static void end_folded_call(struct tree *tree, struct region *node, uint64_t now)
{
    if (node->raw.start) {
        PUT(node->raw.totals.folded_calls, node->raw.totals.folded_calls + 1);
        left_open_end_folded(node, now);
    }
    node->folded_depth--;
    tree->folded_count--;
    tree_count_irregular(tree);
}

/* A detached call has ended after all, so those cut off with it lay inside it until now. */
static void take_back(struct region *inner, uint64_t now)
{
    for (; inner; inner = inner->cut_child) {
        PUT(inner->raw.totals.outside_ticks, inner->raw.totals.outside_ticks - inner->late_ticks);
        inner->late_ticks = 0;
        if (!inner->raw.cut)
            break;
        PUT(inner->raw.cut, now);
    }
}

static void end_detached(struct tree *tree, uint32_t index, uint64_t now)
{
    struct region *node = tree->detached[index];
    struct raw_totals *totals = &node->raw.totals;

    if (node->folded_depth) {
        end_folded_call(tree, node, now);
        return;
    }
    if (!node->raw.start) {
        drop_detached(tree, index);
        return;
    }
    node->late_ticks = ticks_between(node->raw.cut, now);
    PUT(totals->outside_ticks, totals->outside_ticks + node->late_ticks);
    take_back(node->cut_child, now);
    close_node(node, now);
    PUT(node->raw.cut, 0);
    drop_detached(tree, index);
}

/* Those that do not fit the list are the innermost, and are abandoned at once. */
void tree_detach_below(struct tree *tree, struct region *outer, uint64_t now)
{
    uint32_t count = tree->current->links.depth - outer->links.depth;

    if (!tree->detached)
        tree->detached = lasting_memory(DETACHED_MOST * sizeof(struct region *));
    uint32_t kept = !tree->detached ? 0 : count < DETACHED_MOST ? count : DETACHED_MOST;
    while (kept && tree->detached_count + kept > DETACHED_MOST)
        tree_abandon_detached(tree, 0);

    struct region *inner = NULL;
    for (struct region *node = tree->current; count-- > 0; node = node->links.parent) {
        node->cut_child = inner;
        node->late_ticks = 0;
        inner = node;
        if (count < kept) {
            PUT(node->raw.cut, node->raw.start ? now : 0);
            tree->detached[tree->detached_count + count] = node;
        } else {
            tree->folded_count -= node->folded_depth;
            node->folded_depth = 0;
            if (node->raw.start)
                node_abandon(node, now);
        }
    }
    tree->detached_count += kept;
    tree->current = outer;
    note_detached(tree);
}

static enum region_status end_on_path(struct tree *tree, struct region *node, uint64_t now,
                                      const struct region_rules *rules)
{
    bool is_crossed = node != tree->current;

    if (node->folded_depth) {
        end_folded_call(tree, node, now);
        return REGION_OK;
    }
    close_node(node, now);
    if (is_crossed) {
        const struct region *left = left_open_give_up(tree, node, now), *outermost = NULL;

        for (struct region *inner = tree->current; inner != node; inner = inner->links.parent) {
            slip_tell(RAW_SLIP_CROSSED, inner->name, inner->length, rules->is_quiet);
            outermost = inner;
        }
        tree_detach_below(tree, node, now);
        tree->shared.left_open = (left ? left : outermost)->name;
        tree->shared.has_crossed |= left != outermost;
    }
    tree->current = node->links.parent;
    return is_crossed ? REGION_CROSSED : REGION_OK;
}

enum region_status general_end(const char *text, size_t length, const struct region_rules *rules)
{
    struct tree *tree = tree_of_caller();
    uint64_t now = region_ticks();
    enum region_status status = tree ? general_check_name(text, length, rules) : REGION_NO_MEMORY;

    if (status != REGION_OK)
        return status;
    if (tree->skipped_count) {
        tree->skipped_count--;
        tree_count_irregular(tree);
        return REGION_OK;
    }
    struct name name = name_of(text, length);
    if (node_is_named(tree->current, &name))
        return end_on_path(tree, tree->current, now, rules);
    uint32_t detached = find_detached(tree, &name);
    if (detached < tree->detached_count) {
        end_detached(tree, detached, now);
        return REGION_OK;
    }
    struct region *node = find_on_path(tree, &name);
    if (node)
        return end_on_path(tree, node, now, rules);
    slip_tell(RAW_SLIP_STRAY_END, text, length, rules->is_quiet);
    return REGION_NOT_OPEN;
}

enum region_status general_end_node(const struct region *node, const struct region_rules *rules)
{
    struct tree *tree = tree_of_caller();

    if (!tree || tree->skipped_count)
        return general_end(node->name, node->length, rules);
    uint64_t now = region_ticks();
    for (struct region *open = tree->current; open->links.depth >= node->links.depth;
         open = open->links.parent)
        if (open == node)
            return end_on_path(tree, open, now, rules);
    for (uint32_t i = 0; i < tree->detached_count; i++) {
        if (tree->detached[i] == node) {
            end_detached(tree, i, now);
            return REGION_OK;
        }
    }
    return general_end(node->name, node->length, rules);
}
