#include "common/isa/graph.h"

#include "common/base/alloc.h"

#include <string.h>

uint32_t *graph_no_indexes(size_t count)
{
    return memset(alloc_array(count, sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
}

uint32_t graph_add_node(struct graph *graph)
{
    VEC_PUSH(&graph->nodes, (struct node){{NONE, NONE}});
    return (uint32_t)graph->nodes.count - 1;
}

void graph_add_edge(struct graph *graph, uint32_t from, uint32_t to, bool is_taken)
{
    uint32_t *out = &graph->nodes.items[from].first[FORWARDS];
    uint32_t *in = &graph->nodes.items[to].first[BACKWARDS];

    VEC_PUSH(&graph->edges, (struct edge){from, to, is_taken, {*out, *in}});
    *out = *in = (uint32_t)graph->edges.count - 1;
}

void graph_free(struct graph *graph)
{
    VEC_FREE(&graph->nodes);
    VEC_FREE(&graph->edges);
}

struct search search_make(const struct graph *graph, enum direction direction, const bool *is_cut)
{
    return (struct search){graph, direction, is_cut, graph_no_indexes(graph->nodes.count), {0}};
}

void search_from(struct search *search, uint32_t start)
{
    const struct node *nodes = search->graph->nodes.items;
    enum direction direction = search->direction;
    struct visit {
        uint32_t node, edge;
    };
    VEC(struct visit) path = {0};

    if (search->start_of[start] != NONE)
        return;
    search->start_of[start] = start;
    VEC_PUSH(&path, (struct visit){start, nodes[start].first[direction]});
    while (path.count) {
        uint32_t index = VEC_LAST(&path)->edge;
        if (index == NONE) {
            VEC_PUSH(&search->order, VEC_LAST(&path)->node);
            path.count--;
            continue;
        }
        const struct edge *edge = &search->graph->edges.items[index];
        uint32_t next = direction == FORWARDS ? edge->to : edge->from;

        VEC_LAST(&path)->edge = edge->next[direction];
        if (search->start_of[next] == NONE && !(search->is_cut && search->is_cut[index])) {
            search->start_of[next] = start;
            VEC_PUSH(&path, (struct visit){next, nodes[next].first[direction]});
        }
    }
    VEC_FREE(&path);
}

void search_free(struct search *search)
{
    free(search->start_of);
    VEC_FREE(&search->order);
}

static uint32_t common_dominator(const struct dominators *dominators, uint32_t a, uint32_t b)
{
    while (a != b) {
        if (dominators->rank[a] < dominators->rank[b])
            a = dominators->parent[a];
        else
            b = dominators->parent[b];
    }
    return a;
}

/* Returns whether the node's dominator changed. */
static bool refine(struct dominators *dominators, const struct graph *graph, uint32_t node)
{
    uint32_t before = dominators->parent[node], common = NONE;

    GRAPH_EACH(edge, graph, node, BACKWARDS) {
        uint32_t from = graph->edges.items[edge].from;
        if (dominators->parent[from] != NONE)
            common = common == NONE ? from : common_dominator(dominators, common, from);
    }
    dominators->parent[node] = common;
    return common != before;
}

/* The iterative method of Cooper, Harvey and Kennedy. */
struct dominators dominators_find(const struct graph *graph)
{
    struct dominators dominators = {graph_no_indexes(graph->nodes.count),
                                    graph_no_indexes(graph->nodes.count)};
    struct search search = search_make(graph, FORWARDS, NULL);

    search_from(&search, 0);
    for (uint32_t i = 0; i < search.order.count; i++)
        dominators.rank[search.order.items[i]] = i;
    dominators.parent[0] = 0;
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = search.order.count; i-- > 0;)
            if (search.order.items[i] != 0)
                changed |= refine(&dominators, graph, search.order.items[i]);
    }
    search_free(&search);
    return dominators;
}

bool dominates(const struct dominators *dominators, uint32_t guard, uint32_t node)
{
    while (dominators->rank[node] < dominators->rank[guard])
        node = dominators->parent[node];
    return node == guard;
}

void dominators_free(struct dominators *dominators)
{
    free(dominators->parent);
    free(dominators->rank);
}
