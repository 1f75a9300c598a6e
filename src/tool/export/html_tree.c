/* The page's call tree: one node for each path of functions, with its own time in each series. */
#include "common/base/alloc.h"
#include "tool/export/html_data.h"
#include "tool/views/tally.h"
#include "tool/views/wall_selection.h"

#include <inttypes.h>

struct call {
    uint32_t parent, function;
};

struct call_tree {
    VEC(struct call) calls;
    struct map by_path;
};

static uint32_t follow_stack(struct call_tree *tree, const struct html_series *series,
                             uint32_t node, uint32_t stack)
{
    struct frame_range frames = selection_frames(series->selection, stack);

    for (uint32_t frame = frames.end; frame-- > frames.first;) {
        uint32_t own = series->selection->profile->frames.items[frame].function;
        struct call call = {node, series->functions ? series->functions[own] : own};
        uint32_t fresh = (uint32_t)tree->calls.count;

        node = map_intern(&tree->by_path, map_pair(call.parent, call.function), fresh);
        if (node == fresh)
            VEC_PUSH(&tree->calls, call);
    }
    return node;
}

/* Returns the series' own time in each node that the tree then has. */
static uint64_t *grow(struct call_tree *tree, const struct html_series *series)
{
    const struct profile *profile = series->selection->profile;
    struct cost *subtrees = tally_subtrees(series->selection);
    uint32_t *nodes = alloc_array(profile->stacks.count, sizeof *nodes);

    for (uint32_t stack = 0; stack < profile->stacks.count; stack++) {
        uint32_t parent = profile->stacks.items[stack].parent;

        if (subtrees[stack].ns)
            nodes[stack] = follow_stack(tree, series, parent == NONE ? NONE : nodes[parent], stack);
    }
    uint64_t *own_ns = alloc_array(tree->calls.count, sizeof *own_ns);
    for (uint32_t stack = 0; stack < profile->stacks.count; stack++)
        if (subtrees[stack].ns)
            own_ns[nodes[stack]] += series->selection->stack_costs[stack].ns;
    free(nodes);
    free(subtrees);
    return own_ns;
}

void html_write_tree(FILE *out, const struct html_series *series, size_t count)
{
    struct call_tree tree = {0};

    fputs(",\n\"series\": [", out);
    for (size_t i = 0; i < count; i++) {
        const struct selection *selection = series[i].selection;
        uint64_t *own_ns = grow(&tree, &series[i]);

        fprintf(out, "%s{\"name\": \"%s\", \"metric\": \"%s\", \"perturbed\": %s, \"own\": [",
                i ? ",\n" : "", series[i].name, metric_names[selection->metric],
                profile_is_perturbed(selection->profile) ? "true" : "false");
        for (size_t node = 0; node < tree.calls.count; node++)
            fprintf(out, "%s%" PRIu64, node ? "," : "", own_ns[node]);
        fprintf(out, "], \"samples\": %" PRIu64 "}", selection->total.samples);
        free(own_ns);
    }
    fputs("],\n\"parents\": [", out);
    VEC_EACH(call, &tree.calls)
        fprintf(out, "%s%lld", call == tree.calls.items ? "" : ",", html_index(call->parent));
    fputs("],\n\"callees\": [", out);
    VEC_EACH(call, &tree.calls)
        fprintf(out, "%s%u", call == tree.calls.items ? "" : ",", call->function);
    fputc(']', out);
    VEC_FREE(&tree.calls);
    map_free(&tree.by_path);
}
