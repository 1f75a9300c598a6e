/* The figures that a program may ask for, in seconds. */
#include "runtime/regions/lookup.h"
#include "runtime/regions/native.h"

#include <string.h>

/* Of one node or several. */
struct sum {
    struct raw_totals totals;
    uint64_t open_calls, total_ticks, self_ticks;
};

static uint64_t all_ticks(const struct region_figures *figures)
{
    return figures->totals.ticks + figures->totals.unended_ticks + figures->open_ticks;
}

/* A node inside another of the same sum adds nothing to the total, which holds it already. */
static void add_node(struct sum *sum, const struct region *node, bool is_nested)
{
    uint64_t inner_ticks = 0;

    for (const struct region *child = node->links.first_child; child;
         child = child->links.next_sibling) {
        struct region_figures figures = region_figures(child);
        inner_ticks += ticks_between(figures.totals.outside_ticks, all_ticks(&figures));
    }
    struct region_figures own = region_figures(node);
    raw_totals_add(&sum->totals, &own.totals);
    /* A call that has outlived the region around it counts as left open, until it ends. */
    if (own.is_open && GET(node->raw.cut))
        sum->totals.unended_calls++;
    else
        sum->open_calls += own.is_open;
    sum->total_ticks += is_nested ? 0 : all_ticks(&own);
    sum->self_ticks += ticks_between(inner_ticks, all_ticks(&own));
}

static struct sonde_region in_seconds(const struct sum *sum, double tick_s)
{
    const struct raw_totals *totals = &sum->totals;
    struct sonde_region region = {
        .calls = totals->calls + totals->folded_calls + sum->open_calls + totals->unended_calls,
        .open_calls = sum->open_calls,
        .unended_calls = totals->unended_calls,
        .total_s = (double)sum->total_ticks * tick_s,
        .self_s = (double)sum->self_ticks * tick_s,
    };

    /* Another thread's first call may be only half counted. */
    if (totals->calls == 0 || totals->least > totals->greatest)
        return region;
    double mean = (double)totals->ticks / (double)totals->calls;
    double variance = totals->squares / (double)totals->calls - mean * mean;
    region.mean_s = mean * tick_s;
    region.min_s = (double)totals->least * tick_s;
    region.max_s = (double)totals->greatest * tick_s;
    if (variance > 0 && totals->least < totals->greatest)
        region.stddev_s = __builtin_sqrt(variance) * tick_s;
    return region;
}

static const struct region *next_used(const struct region *node)
{
    while ((node = region_next(node)) && !GET(node->first_start))
        continue;
    return node;
}

/* Returns one of the tree's nodes of that name, or NULL. */
static const struct region *add_named(struct sum *sum, const struct region_tree *tree,
                                      const struct name *name)
{
    const struct region *found = NULL, *outer = NULL;

    for (const struct region *node = tree->root; (node = next_used(node));) {
        if (outer && node->links.depth <= outer->links.depth)
            outer = NULL;
        if (!node_is_named(node, name))
            continue;
        add_node(sum, node, outer != NULL);
        found = outer = outer ? outer : node;
    }
    return found;
}

int query_counted(const char *text, size_t length, enum sonde_threads threads,
                  struct sonde_region *region)
{
    *region = (struct sonde_region){0};
    if (length == 0 || (threads != SONDE_THIS_THREAD && threads != SONDE_ALL_THREADS))
        return -EINVAL;
    struct name name = name_of(text, length);
    const struct region_tree *own = region_own_tree();
    const struct region *found = NULL;
    struct sum sum = {.totals = RAW_NO_TOTALS};

    if (threads == SONDE_ALL_THREADS) {
        for (const struct region_tree *tree = region_trees(); tree; tree = tree->next) {
            const struct region *node = add_named(&sum, tree, &name);
            found = node ? node : found;
        }
    } else if (own) {
        found = add_named(&sum, own, &name);
    }
    if (!found)
        return -ENOENT;
    *region = in_seconds(&sum, region_seconds_per_tick());
    region->name = found->name;
    region->thread = threads == SONDE_THIS_THREAD ? own->tid : 0;
    return 0;
}

PUBLIC int sonde_query(const char *name, enum sonde_threads threads, struct sonde_region *region,
                       size_t size)
{
    struct sonde_region whole;

    if (!region)
        return -EINVAL;
    int result = query_counted(name, name ? libc_strlen(name) : 0, threads, &whole);
    memset(region, 0, size);
    memcpy(region, &whole, size < sizeof whole ? size : sizeof whole);
    return result;
}

static int visit_tree(const struct region_tree *tree, sonde_visitor *visitor, void *context,
                      double tick_s)
{
    int result = 0;

    for (const struct region *node = tree->root; result == 0 && (node = next_used(node));) {
        struct sum sum = {.totals = RAW_NO_TOTALS};
        add_node(&sum, node, false);
        struct sonde_region region = in_seconds(&sum, tick_s);
        region.name = node->name;
        region.thread = tree->tid;
        region.depth = (int)node->links.depth;
        result = visitor(&region, context);
    }
    return result;
}

PUBLIC int sonde_visit(sonde_visitor *visitor, void *context)
{
    if (!visitor)
        return -EINVAL;
    region_own_tree(); /* the child of a fork may not have made its own yet */
    region_give_up_left_open();
    const struct region_tree *newest = region_trees();
    size_t count = 0;
    for (const struct region_tree *tree = newest; tree; tree = tree->next)
        count++;
    if (count == 0)
        return 0;

    size_t bytes = count * sizeof(struct region_tree *);
    const struct region_tree **trees = map_pages(bytes);
    if (!trees)
        return -ENOMEM;
    for (size_t i = count; i-- > 0; newest = newest->next)
        trees[i] = newest;
    double tick_s = region_seconds_per_tick();
    int result = 0;
    for (size_t i = 0; i < count && result == 0; i++)
        result = visit_tree(trees[i], visitor, context, tick_s);
    SYSCALL(munmap, trees, bytes);
    return result;
}
