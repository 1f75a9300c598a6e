#include "runtime/regions/given.h"

#include "runtime/regions/general.h"
#include "runtime/regions/lookup.h"
#include "runtime/regions/process.h"

static uint64_t whole_ticks(double ticks)
{
    return ticks >= 0.5 ? (uint64_t)(ticks < 0x1p62 ? ticks + 0.5 : 0x1p62) : 0;
}

void given_correct(const struct region *node, struct region_figures *figures)
{
    struct raw_totals *totals = &figures->totals;
    uint64_t calls = GET(node->given.calls), ticks = GET(node->given.ticks);
    double factor = calls ? GET(node->given.tick_s) / region_seconds_per_tick() : 1;

    if (factor == 1)
        return;
    uint64_t growth = whole_ticks((double)ticks * factor) - ticks; /* it may wrap */
    totals->ticks += growth;
    totals->outside_ticks += growth;
    if (calls != totals->calls) /* the rest may be of calls that the clock timed */
        return;
    totals->least = whole_ticks((double)totals->least * factor);
    totals->greatest = whole_ticks((double)totals->greatest * factor);
    totals->squares *= factor * factor;
    figures->latest_ticks = whole_ticks((double)figures->latest_ticks * factor);
}

static void follow_rate(struct region *node)
{
    struct region_figures figures = region_figures(node);
    struct raw_totals *totals = &node->raw.totals;

    PUT(node->given.ticks, node->given.ticks + figures.totals.ticks - totals->ticks);
    PUT(totals->ticks, figures.totals.ticks);
    PUT(totals->outside_ticks, figures.totals.outside_ticks);
    PUT(totals->least, figures.totals.least);
    PUT(totals->greatest, figures.totals.greatest);
    PUT(totals->squares, figures.totals.squares);
}

enum region_status region_add_call(const char *text, size_t length, double seconds,
                                   const struct region_rules *rules)
{
    struct tree *tree = tree_of_caller();
    enum region_status status = tree ? general_check_name(text, length, rules) : REGION_NO_MEMORY;

    if (status != REGION_OK || tree->current->links.depth >= rules->deepest_timed)
        return status;
    struct name name = name_of(text, length);
    struct region *node = general_child(tree, &name, rules);
    if (!node)
        return REGION_NO_MEMORY;
    double tick_s = region_seconds_per_tick();
    if (node->given.calls && node->given.tick_s != tick_s)
        follow_rate(node);
    uint64_t ticks = whole_ticks(seconds / tick_s);
    PUT(node->given.tick_s, tick_s);
    PUT(node->given.ticks, node->given.ticks + ticks);
    PUT(node->given.calls, node->given.calls + 1);
    /* The parent's clock never saw this time, so it takes nothing from the parent's own. */
    PUT(node->raw.totals.outside_ticks, node->raw.totals.outside_ticks + ticks);
    node_count_call(node, ticks, region_ticks());
    return REGION_OK;
}
