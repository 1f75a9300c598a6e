#include "tool/annotate/sites.h"

#include "common/base/alloc.h"
#include "common/base/walk.h"

struct summing {
    const struct selection *selection;
    const struct frame *frames;
    const bool *wanted;
    const uint64_t *addresses;
    struct sites sites;
    struct bytes_map by_site;
    struct cost *below; /* of each stack and all that it calls */
    struct walk walk;
};

static void visit(const struct summing *summing, struct inclusive *total)
{
    if (summing->walk.leaving)
        total->open_visits--;
    else if (total->open_visits++ == 0)
        total->ns += summing->below[summing->walk.node].ns;
}

/* Good until the next call. */
static struct site_cost *site_at(struct summing *summing, uint32_t location, struct frame frame)
{
    const struct profile *profile = summing->selection->profile;
    struct site site = {frame.function, frame.file, frame.file == NONE ? 0 : frame.line};

    if (summing->addresses)
        site = (struct site){frame.function, profile->locations.items[location].object,
                             summing->addresses[location]};
    uint32_t index =
        bytes_map_intern(&summing->by_site, &site, sizeof site, summing->sites.all.count);
    if (index == summing->sites.all.count)
        VEC_PUSH(&summing->sites.all, (struct site_cost){.site = site});
    return &summing->sites.all.items[index];
}

static void visit_callee(const struct summing *summing, struct site_cost *site, uint32_t function,
                         bool is_inlined)
{
    VEC_EACH(callee, &site->callees) {
        if (callee->function == function && callee->is_inlined == is_inlined) {
            visit(summing, &callee->total);
            return;
        }
    }
    VEC_PUSH(&site->callees, (struct callee){function, is_inlined, {0}});
    visit(summing, &VEC_LAST(&site->callees)->total);
}

/* Whether the frame's function is also further in, since it was inlined in itself. */
static bool is_repeated(const struct summing *summing, struct frame_range range, uint32_t frame)
{
    for (uint32_t k = range.first; k < frame; k++) {
        if (summing->frames[k].function == summing->frames[frame].function)
            return true;
    }
    return false;
}

/* Whether the frame's site holds the running instruction. An instruction is one site even in a
 * function that was inlined in itself. */
static bool is_innermost(const struct summing *summing, struct frame_range range, uint32_t frame)
{
    return summing->addresses ? !is_repeated(summing, range, frame) : frame == range.first;
}

static void visit_frames(struct summing *summing, uint32_t stack)
{
    struct frame_range range = selection_frames(summing->selection, stack);
    struct cost self = summing->selection->stack_costs[stack];
    uint32_t location = summing->selection->profile->stacks.items[stack].location;

    for (uint32_t k = range.first; k < range.end; k++) {
        struct frame frame = summing->frames[k];
        if (!summing->wanted[frame.function])
            continue;
        struct function_cost *function = &summing->sites.functions[frame.function];
        struct site_cost *site = site_at(summing, location, frame);
        visit(summing, &function->total);
        visit(summing, &site->total);
        if (k > range.first && !summing->addresses)
            visit_callee(summing, site, summing->frames[k - 1].function, true);
        if (!summing->walk.leaving && k == range.first)
            cost_add(&function->self, self);
        if (!summing->walk.leaving && is_innermost(summing, range, k))
            cost_add(&site->self, self);
    }
}

static void visit_call(struct summing *summing, uint32_t caller, uint32_t stack)
{
    struct frame_range range = selection_frames(summing->selection, caller);
    uint32_t callee = summing->frames[selection_frames(summing->selection, stack).end - 1].function;
    uint32_t location = summing->selection->profile->stacks.items[caller].location;

    for (uint32_t k = range.first; k < range.end; k++) {
        if (summing->wanted[summing->frames[k].function] && is_innermost(summing, range, k))
            visit_callee(summing, site_at(summing, location, summing->frames[k]), callee, false);
    }
}

/* An instruction adds to one site of each function that holds it. */
static void count_execution(struct summing *summing, const struct execution *execution)
{
    const struct profile *profile = summing->selection->profile;
    struct frame_range range = selection_frames_at(summing->selection, execution->location);

    for (uint32_t k = range.first; k < range.end; k++) {
        struct frame frame = summing->frames[k];
        if (!summing->wanted[frame.function] || is_repeated(summing, range, k))
            continue;
        struct counted *function = &summing->sites.functions[frame.function].counted;
        struct counted *site = &site_at(summing, execution->location, frame)->counted;
        function->instructions += execution->runs;
        site->instructions += execution->runs;
        if (k == range.first)
            work_add_execution(&function->work, profile, execution);
        if (is_innermost(summing, range, k))
            work_add_execution(&site->work, profile, execution);
    }
}

static int compare_sites(const void *left, const void *right)
{
    const struct site *a = left, *b = right;

    if (a->function != b->function)
        return COMPARE(a->function, b->function);
    return a->unit != b->unit ? COMPARE(a->unit, b->unit) : COMPARE(a->position, b->position);
}

static int compare_callees(const void *left, const void *right)
{
    const struct callee *a = left, *b = right;

    return a->total.ns != b->total.ns ? COMPARE(b->total.ns, a->total.ns)
                                      : COMPARE(a->function, b->function);
}

static void arrange(struct sites *sites)
{
    VEC_SORT(&sites->all, compare_sites);
    VEC_EACH(site, &sites->all) {
        struct function_cost *function = &sites->functions[site->site.function];
        if (function->site_count++ == 0)
            function->sites = site;
        VEC_SORT(&site->callees, compare_callees);
    }
}

struct sites sites_sum(const struct selection *selection, const bool *wanted,
                       const uint64_t *addresses)
{
    const struct profile *profile = selection->profile;
    const struct stack *stacks = profile->stacks.items;
    struct summing summing = {
        .selection = selection,
        .frames = profile->frames.items,
        .wanted = wanted,
        .addresses = addresses,
        .sites.functions = alloc_array(profile->functions.count, sizeof(struct function_cost)),
        .below = alloc_array(profile->stacks.count, sizeof(struct cost)),
    };

    walk_init(&summing.walk, profile->stacks.count);
    for (uint32_t i = profile->stacks.count; i-- > 0;) {
        cost_add(&summing.below[i], selection->stack_costs[i]);
        if (cost_is_zero(summing.below[i]))
            continue;
        if (stacks[i].parent != NONE)
            cost_add(&summing.below[stacks[i].parent], summing.below[i]);
        walk_prepend(&summing.walk, stacks[i].parent, i);
    }
    while (walk_next(&summing.walk)) {
        uint32_t stack = summing.walk.node;
        visit_frames(&summing, stack);
        if (stacks[stack].parent != NONE)
            visit_call(&summing, stacks[stack].parent, stack);
    }
    walk_free(&summing.walk);
    VEC_EACH(execution, &profile->executions)
        if (sites_have_counts(selection) && selection->threads[execution->thread])
            count_execution(&summing, execution);
    bytes_map_free(&summing.by_site);
    free(summing.below);
    arrange(&summing.sites);
    return summing.sites;
}

void sites_free(struct sites *sites)
{
    VEC_EACH(site, &sites->all)
        VEC_FREE(&site->callees);
    VEC_FREE(&sites->all);
    free(sites->functions);
}

const struct site_cost *sites_find(const struct function_cost *cost, uint32_t unit,
                                   uint64_t position)
{
    if (cost->site_count == 0)
        return NULL;
    struct site key = {cost->sites->site.function, unit, position};
    return bsearch(&key, cost->sites, cost->site_count, sizeof *cost->sites, compare_sites);
}
