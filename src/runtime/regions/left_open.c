#include "runtime/regions/left_open.h"

#include "common/stream/count_record.h"
#include "runtime/regions/lookup.h"
#include "runtime/regions/meters.h"

/* So many calls show which regions belong inside, and keep deep recursion cheap. */
enum { TELLING_CALLS = 1000 };
/* A recording's counts of events for this region are passed over. */
enum { NO_RECORDED_NUMBER = INT32_MAX };

static struct name name_in(const struct region *node)
{
    return (struct name){node->name, node->length, node->hash};
}

static bool has_calls(const struct region *node)
{
    return node && (node->raw.start || node->raw.totals.calls || node->raw.totals.unended_calls);
}

static struct region *child_named_as(const struct tree *tree, const struct region *parent,
                                     const struct region *namesake)
{
    struct name name = name_in(namesake);
    struct region *child = parent ? *slot_for(tree, parent, &name) : NULL;

    return has_calls(child) ? child : NULL;
}

/* Whether it has run only in its parent's open call, and in no folded one that ended. */
static bool is_unproven(const struct region *node)
{
    return node->first_start && node->first_start >= node->links.parent->raw.start &&
           !node->is_proven;
}

/* A side node from an earlier call, which ended, shows true recursion. */
static bool has_folded_calls(const struct region *node)
{
    return node->side && node->side->first_start > node->latest_end && !node->is_recursive;
}

void left_open_begin_folded(struct tree *tree, struct region *node)
{
    if (!node->side && (node->side = tree_memory(tree, sizeof *node))) {
        node->side->raw.totals = RAW_NO_TOTALS;
        node->side->raw.number = NO_RECORDED_NUMBER;
    }

    struct region *side = node->side;

    if (side && !side->first_start)
        side->first_start = region_ticks();
    if (!has_folded_calls(node))
        return;
    side->is_proven = tree->current == node; /* else its time lies in another child's */
    if (meters_are_on())
        meters_begin(tree, side);
    side->raw.start = region_ticks();
}

void left_open_end_folded(struct region *node, uint64_t now)
{
    struct region *side = node->side;

    /* A call that held another has ended. */
    node->is_recursive |= !side || !side->raw.start;
    if (!has_folded_calls(node))
        return;

    uint64_t start = side->raw.start, ticks = ticks_between(start, now);

    side->raw.start = 0;
    side->raw.totals.outside_ticks += side->is_proven ? 0 : ticks;
    node_count_call(side, ticks, now);
    if (meters_are_on())
        meters_end(side);
    for (struct region *child = node->links.first_child;
         child && side->raw.totals.calls <= TELLING_CALLS; child = child->links.next_sibling)
        child->is_proven |= child->latest_end >= start;
}

static void put_totals(struct raw_totals *to, struct raw_totals from)
{
    PUT(to->calls, from.calls);
    PUT(to->ticks, from.ticks);
    PUT(to->least, from.least);
    PUT(to->greatest, from.greatest);
    PUT(to->squares, from.squares);
    PUT(to->folded_calls, from.folded_calls);
    PUT(to->outside_ticks, from.outside_ticks);
    PUT(to->unended_calls, from.unended_calls);
    PUT(to->unended_ticks, from.unended_ticks);
}

/* Leaves `from` as if it had never been used. */
static void move_figures(struct tree *tree, struct region *from, struct region *to)
{
    struct raw_totals sum = to->raw.totals;

    raw_totals_add(&sum, &from->raw.totals);
    put_totals(&to->raw.totals, sum);
    put_totals(&from->raw.totals, RAW_NO_TOTALS);
    if (from->latest_end > to->latest_end) {
        PUT(to->latest_end, from->latest_end);
        PUT(to->latest_ticks, from->latest_ticks);
    }
    if (!to->first_start || from->first_start < to->first_start)
        node_mark_used(to, from->first_start);
    if (from->given.calls) {
        PUT(to->given.tick_s, from->given.tick_s);
        PUT(to->given.calls, to->given.calls + from->given.calls);
        PUT(to->given.ticks, to->given.ticks + from->given.ticks);
        PUT(from->given.calls, 0);
        PUT(from->given.ticks, 0);
    }
    meters_move(tree, from, to);
    PUT(from->latest_end, 0);
    PUT(from->first_start, 0);
    from->is_proven = false;
    /* No guess may lead to it, since it has to begin the long way. */
    from->successor = from->expected = from->latest_child = NULL;
}

static struct region *next_used(struct region *node)
{
    while (node && !node->first_start)
        node = node->links.next_sibling;
    return node;
}

/* Moves the figures of `top` and of all below it to the same paths under `parent`. */
static void move_under(struct tree *tree, struct region *top, struct region *parent)
{
    for (struct region *from = top;;) {
        struct name name = name_in(from);
        struct region *to = tree_child(tree, parent, &name);
        struct region *next = to ? next_used(from->links.first_child) : NULL;

        if (to)
            move_figures(tree, from, to);
        parent = next ? to : parent;
        while (!next && from != top && !(next = next_used(from->links.next_sibling))) {
            from = from->links.parent;
            parent = parent->links.parent;
        }
        if (!next)
            return;
        from = next;
    }
}

static void forget_guesses(struct region *parent)
{
    parent->expected = parent->latest_child = NULL;
    for (struct region *child = parent->links.first_child; child; child = child->links.next_sibling)
        child->successor = child->successor ? child : NULL;
}

/* The node's own later calls go level by level, since each level takes the place of the last. */
static void move_later_calls(struct tree *tree, struct region *node, struct region *later)
{
    for (struct region *to = node; later; to = later, later = child_named_as(tree, later, node)) {
        struct region *deeper = child_named_as(tree, later, node);

        move_figures(tree, later, to);
        for (struct region *child = next_used(later->links.first_child); child;
             child = next_used(child->links.next_sibling))
            if (child != deeper)
                move_under(tree, child, to);
    }
}

static void unfold_calls(struct tree *tree, struct region *node)
{
    struct region *side = node->side;

    PUT(node->raw.totals.unended_calls, node->raw.totals.unended_calls + node->folded_depth);
    PUT(node->raw.totals.folded_calls, node->raw.totals.folded_calls - side->raw.totals.calls);
    if (side->counts)
        side->counts->region = node->raw.number;
    side->counts = NULL;
    side->raw.start = 0;
    move_figures(tree, side, node);
}

static bool is_inside(const struct region *inner, const struct region *outer)
{
    while (inner->links.depth > outer->links.depth)
        inner = inner->links.parent;
    return inner == outer;
}

/* The call is taken to have been left when the first of those that move began. A recording's
 * samples name nodes, so a node that is emptied stands for its new path from now on. */
static void give_up(struct tree *tree, struct region *node, struct region *later, uint64_t now)
{
    struct region *parent = node->links.parent, *side = has_folded_calls(node) ? node->side : NULL;
    uint64_t left = side ? side->first_start : later->first_start;

    for (uint32_t i = 0; i < tree->detached_count; i++)
        if (tree->detached[i]->raw.start && is_inside(tree->detached[i], node))
            node_abandon(tree->detached[i], tree->detached[i]->raw.cut);
    for (struct region *child = node->links.first_child; child; child = child->links.next_sibling) {
        if (child != later && is_unproven(child) && !child_named_as(tree, later, child)) {
            left = child->first_start < left ? child->first_start : left;
            move_under(tree, child, parent);
            PUT(child->raw.parent, parent->raw.number);
        }
    }
    node_abandon(node, left < now ? left : now);
    if (side)
        unfold_calls(tree, node);
    if (later) {
        move_later_calls(tree, node, later);
        if (!later->first_start)
            PUT(later->raw.parent, parent->raw.number);
    }
    forget_guesses(node);
}

static struct region *later_calls_of(const struct tree *tree, const struct region *node)
{
    struct region *later = child_named_as(tree, node, node);

    return later && is_unproven(later) ? later : NULL;
}

struct region *left_open_give_up(struct tree *tree, const struct region *outer, uint64_t now)
{
    struct region *innermost_open = tree->current, *outermost = NULL;

    for (struct region *node = tree->current; node != outer && node->links.parent;
         node = node->links.parent) {
        struct region *later = later_calls_of(tree, node);

        if (!later && !has_folded_calls(node))
            continue;
        for (; innermost_open != node; innermost_open = innermost_open->links.parent)
            if (innermost_open->raw.start)
                node_abandon(innermost_open, now);
        give_up(tree, node, later, now);
        outermost = node;
    }
    return outermost;
}

bool left_open_is_likely(const struct tree *tree, const struct region *node)
{
    const struct region *later = node->links.parent ? later_calls_of(tree, node) : NULL;

    if (later)
        return later->raw.totals.calls && !child_named_as(tree, later, node);
    return has_folded_calls(node) && node->side->raw.totals.calls;
}
