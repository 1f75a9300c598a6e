/* Reading and resetting trees, from any thread. */
#include "runtime/regions/general.h"
#include "runtime/regions/given.h"
#include "runtime/regions/left_open.h"
#include "runtime/regions/meters.h"
#include "runtime/regions/process.h"

const struct region_links *region_links(const struct region *region)
{
    return &region->links;
}

struct region *region_next(const struct region *region)
{
    if (region->links.first_child)
        return region->links.first_child;
    while (region && !region->links.next_sibling)
        region = region->links.parent;
    return region ? region->links.next_sibling : NULL;
}

struct region_figures region_figures(const struct region *region)
{
    const struct raw_totals *totals = &region->raw.totals;
    uint64_t start = GET(region->raw.start), cut = GET(region->raw.cut);

    struct region_figures figures = {
        .totals = {.calls = GET(totals->calls),
                   .ticks = GET(totals->ticks),
                   .least = GET(totals->least),
                   .greatest = GET(totals->greatest),
                   .squares = GET(totals->squares),
                   .folded_calls = GET(totals->folded_calls),
                   .outside_ticks = GET(totals->outside_ticks),
                   .unended_calls = GET(totals->unended_calls),
                   .unended_ticks = GET(totals->unended_ticks)},
        .latest_end = GET(region->latest_end),
        .first_start = GET(region->first_start),
        .latest_ticks = GET(region->latest_ticks),
        .is_open = start != 0,
        .open_ticks = start ? ticks_between(start, cut ? cut : region_ticks()) : 0,
    };

    given_correct(region, &figures);
    return figures;
}

static void reset_node(struct region *node, bool forget)
{
    raw_totals_add(&node->raw.earlier, &node->raw.totals);
    node->raw.totals = RAW_NO_TOTALS;
    node->latest_ticks = node->latest_end = node->late_ticks = 0;
    node->given = (struct given){0};
    meters_reset(node);
    if (node->side) {
        node->side->raw.totals = RAW_NO_TOTALS;
        node->side->first_start = node->side->latest_end = 0;
        node->side->counts = NULL;
        meters_reset(node->side);
    }
    if (forget) {
        node->first_start = 0;
        node->successor = NULL;
        node->links.parent->expected = node->links.parent->latest_child = NULL;
    }
}

/* No guess may lead to a forgotten node, which has to begin the long way. */
static void drop_guesses(struct region *root)
{
    for (struct region *node = root; (node = region_next(node));)
        if (node->successor)
            node->successor = node;
}

static bool is_chosen(const struct region *node, const char *name)
{
    return !name || libc_strcmp(node->name, name) == 0;
}

/* Regions inside one that is stopped stay open, as they do when it ends. */
static void stop_regions(struct tree *tree, const char *name)
{
    struct region *outermost = NULL;
    uint64_t now = region_ticks();

    for (struct region *node = tree->current; node->links.parent; node = node->links.parent)
        outermost = is_chosen(node, name) ? node : outermost;
    if (outermost) {
        left_open_give_up(tree, outermost->links.parent, now);
        tree_detach_below(tree, outermost->links.parent, now);
    }
    for (uint32_t i = tree->detached_count; i-- > 0;)
        if (is_chosen(tree->detached[i], name))
            tree_abandon_detached(tree, i);
}

void regions_reset(const char *name, bool forget)
{
    for (struct region_tree *shared = region_trees(); shared; shared = shared->next) {
        struct tree *tree = (struct tree *)shared;
        stop_regions(tree, name);
        for (struct region *node = shared->root; (node = region_next(node));)
            if (is_chosen(node, name))
                reset_node(node, forget);
        if (forget)
            drop_guesses(shared->root);
        if (name)
            continue;
        tree->skipped_count = 0;
        tree_count_irregular(tree);
        shared->has_crossed = false;
        if (forget)
            shared->label = -1;
    }
}
