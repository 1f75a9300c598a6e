/* Peels loops from the outside in. Each round takes the strongly connected parts of the graph as
 * loops and cuts their back edges, so the cycles that remain are the loops inside them. */
#include "common/isa/nest.h"

#include "common/base/alloc.h"

struct finder {
    const struct graph *graph;
    struct dominators dominators;
    bool *is_cut; /* by edge */
    struct nest nest;
};

static bool is_reached(const struct finder *finder, uint32_t node)
{
    return finder->dominators.parent[node] != NONE;
}

/* Kosaraju's method: the nodes of one part get the same `start_of`. */
static struct search find_parts(const struct finder *finder)
{
    struct search forwards = search_make(finder->graph, FORWARDS, finder->is_cut);
    struct search backwards = search_make(finder->graph, BACKWARDS, finder->is_cut);

    for (uint32_t node = 0; node < finder->graph->nodes.count; node++)
        search_from(&forwards, node);
    for (size_t i = forwards.order.count; i-- > 0;)
        search_from(&backwards, forwards.order.items[i]);
    search_free(&forwards);
    return backwards;
}

/* Makes a loop of each part that has an edge inside it. */
static void add_loops(struct finder *finder, const uint32_t *part_of)
{
    const struct graph *graph = finder->graph;
    struct nest *nest = &finder->nest;
    uint32_t *loop_of_part = graph_no_indexes(graph->nodes.count);

    for (size_t i = 0; i < graph->edges.count; i++) {
        const struct edge *edge = &graph->edges.items[i];
        uint32_t part = part_of[edge->to];

        finder->is_cut[i] |= part_of[edge->from] != part;
        if (finder->is_cut[i] || loop_of_part[part] != NONE)
            continue;
        loop_of_part[part] = (uint32_t)nest->loops.count;
        VEC_PUSH(&nest->loops, (struct nest_loop){NONE, nest->loop_of[edge->to], false});
    }
    for (uint32_t node = 0; node < graph->nodes.count; node++)
        if (loop_of_part[part_of[node]] != NONE)
            nest->loop_of[node] = loop_of_part[part_of[node]];
    free(loop_of_part);
}

static bool is_way_in(const struct finder *finder, uint32_t node)
{
    GRAPH_EACH(edge, finder->graph, node, BACKWARDS) {
        uint32_t from = finder->graph->edges.items[edge].from;
        if (is_reached(finder, from) && finder->nest.loop_of[from] != finder->nest.loop_of[node])
            return true;
    }
    return false;
}

/* A way into an irreducible loop keeps the back edges of its own natural loop. */
static void cut_back_edges(struct finder *finder, uint32_t node, bool is_irreducible)
{
    GRAPH_EACH(edge, finder->graph, node, BACKWARDS) {
        uint32_t from = finder->graph->edges.items[edge].from;
        if (!finder->is_cut[edge])
            finder->is_cut[edge] = !is_irreducible || !dominates(&finder->dominators, node, from);
    }
}

/* Returns whether there were any loops left. */
static bool peel(struct finder *finder)
{
    struct nest *nest = &finder->nest;
    size_t first = nest->loops.count;
    struct search parts = find_parts(finder);
    VEC(uint32_t) ways_in = {0};

    add_loops(finder, parts.start_of);
    search_free(&parts);
    for (uint32_t node = 0; node < finder->graph->nodes.count; node++) {
        uint32_t index = nest->loop_of[node];
        if (index < first || index >= nest->loops.count || !is_way_in(finder, node))
            continue;
        struct nest_loop *loop = &nest->loops.items[index];
        loop->is_irreducible = loop->header != NONE;
        loop->header = loop->is_irreducible ? loop->header : node;
        VEC_PUSH(&ways_in, node);
    }
    VEC_EACH(node, &ways_in)
        cut_back_edges(finder, *node, nest->loops.items[nest->loop_of[*node]].is_irreducible);
    VEC_FREE(&ways_in);
    return nest->loops.count > first;
}

struct nest nest_find(const struct graph *graph)
{
    struct finder finder = {
        .graph = graph,
        .dominators = dominators_find(graph),
        .is_cut = alloc_array(graph->edges.count, sizeof(bool)),
        .nest.loop_of = graph_no_indexes(graph->nodes.count),
    };

    for (size_t i = 0; i < graph->edges.count; i++)
        finder.is_cut[i] = !is_reached(&finder, graph->edges.items[i].from);
    while (peel(&finder))
        continue;
    dominators_free(&finder.dominators);
    free(finder.is_cut);
    return finder.nest;
}

void nest_free(struct nest *nest)
{
    VEC_FREE(&nest->loops);
    free(nest->loop_of);
}
