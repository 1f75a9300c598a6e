/* Dominators and loops of seeded random graphs, against their definitions. */
#include "common/isa/nest.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

enum { MOST_NODES = 24, TRIALS = 4000 };

typedef uint32_t node_set;

static node_set only(uint32_t node)
{
    return (node_set)1 << node;
}

/* Mostly a chain, so that deep nests are as common as tangles. */
static struct graph random_graph(unsigned seed)
{
    struct graph graph = {0};
    uint32_t count = 2 + seed % (MOST_NODES - 1);

    for (uint32_t node = 0; node < count; node++)
        if (graph_add_node(&graph) && rand_r(&seed) % 12)
            graph_add_edge(&graph, node - 1, node, false);
    for (uint32_t more = count > 1 ? (uint32_t)rand_r(&seed) % count : 0; more > 0; more--) {
        uint32_t from = (uint32_t)rand_r(&seed) % count;
        graph_add_edge(&graph, from, 1 + (uint32_t)rand_r(&seed) % (count - 1), false);
    }
    return graph;
}

/* The nodes at the end of a path of at least one edge that stays in `allowed`. */
static node_set after(const struct graph *graph, uint32_t start, node_set allowed)
{
    node_set seen = 0;

    for (node_set before = 1; before != seen;) {
        before = seen;
        VEC_EACH(edge, &graph->edges)
            if ((seen | only(start)) & only(edge->from))
                seen |= only(edge->to) & allowed;
    }
    return seen;
}

static node_set reached(const struct graph *graph)
{
    return only(0) | after(graph, 0, ~0U);
}

static node_set dominated_by(const struct graph *graph, uint32_t guard)
{
    return reached(graph) & ~(guard ? only(0) | after(graph, 0, ~only(guard)) : 0);
}

static node_set cycles_through(const struct graph *graph, uint32_t start, node_set allowed)
{
    node_set onwards = after(graph, start, allowed), body = 0;

    for (uint32_t node = 0; node < graph->nodes.count; node++)
        if (onwards & only(node) && after(graph, node, allowed) & only(start))
            body |= only(node);
    return body;
}

static node_set body_of(const struct graph *graph, const struct nest *nest, uint32_t loop)
{
    node_set body = 0;

    for (uint32_t node = 0; node < graph->nodes.count; node++)
        body |= nest_holds(nest, loop, node) ? only(node) : 0;
    return body;
}

static node_set ways_in(const struct graph *graph, node_set body)
{
    node_set outside = reached(graph) & ~body, ways = 0;

    VEC_EACH(edge, &graph->edges)
        ways |= outside & only(edge->from) ? only(edge->to) & body : 0;
    return ways;
}

static void dominators_match_their_definition(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < TRIALS; seed++) {
        struct graph graph = random_graph(seed);
        struct dominators dominators = dominators_find(&graph);
        node_set live = reached(&graph);

        for (uint32_t guard = 0; guard < graph.nodes.count; guard++) {
            node_set found = 0;
            assert_int_equal(dominators.parent[guard] != NONE, (live & only(guard)) != 0);
            for (uint32_t node = 0; node < graph.nodes.count; node++)
                if (live & only(guard) && live & only(node) && dominates(&dominators, guard, node))
                    found |= only(node);
            assert_int_equal(found, dominated_by(&graph, guard));
        }
        dominators_free(&dominators);
        graph_free(&graph);
    }
}

/* Returns the number of irreducible loops. */
static size_t check_nest(const struct graph *graph, const struct nest *nest)
{
    node_set natural[MOST_NODES] = {0}, live = reached(graph);
    size_t irreducible = 0;

    for (uint32_t i = 0; i < nest->loops.count; i++) {
        const struct nest_loop *loop = &nest->loops.items[i];
        node_set body = body_of(graph, nest, i);

        assert_true(loop->parent == NONE || loop->parent < i);
        assert_int_equal(cycles_through(graph, loop->header, body), body);
        assert_int_equal(loop->is_irreducible, ways_in(graph, body) != only(loop->header));
        irreducible += loop->is_irreducible;
        if (!loop->is_irreducible) {
            assert_int_equal(natural[loop->header], 0);
            natural[loop->header] = body;
        }
    }
    for (uint32_t node = 0; node < graph->nodes.count; node++) {
        assert_int_equal(natural[node], cycles_through(graph, node, dominated_by(graph, node)));
        assert_int_equal(nest->loop_of[node] != NONE, cycles_through(graph, node, live) != 0);
    }
    return irreducible;
}

static void every_natural_loop_is_found_and_other_cycles_are_irreducible(void **state)
{
    size_t loops = 0, irreducible = 0;

    (void)state;
    for (unsigned seed = 0; seed < TRIALS; seed++) {
        struct graph graph = random_graph(seed);
        struct nest nest = nest_find(&graph);

        irreducible += check_nest(&graph, &nest);
        loops += nest.loops.count;
        nest_free(&nest);
        graph_free(&graph);
    }
    assert_in_range(irreducible, TRIALS / 20, loops / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dominators_match_their_definition),
        cmocka_unit_test(every_natural_loop_is_found_and_other_cycles_are_irreducible),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
