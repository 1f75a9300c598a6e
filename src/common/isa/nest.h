/* The loops of a graph, and how they nest. For the sonde command only. */
#ifndef SONDE_ISA_NEST_H
#define SONDE_ISA_NEST_H

#include "common/isa/graph.h"

/* A natural loop, with all the back edges to its header; or else an irreducible one, which is a
 * cycle with several ways in. Natural loops inside that are still found. */
struct nest_loop {
    uint32_t header; /* if irreducible, the lowest node by which it is entered */
    uint32_t parent; /* an earlier loop, or NONE */
    bool is_irreducible;
};

struct nest {
    VEC(struct nest_loop) loops;
    uint32_t *loop_of; /* by node: its innermost loop, or NONE */
};

/* No edge may lead to the root. Nodes that it does not reach are ignored. */
struct nest nest_find(const struct graph *graph);
void nest_free(struct nest *nest);

/* Whether the node is in the loop, or in a loop inside it. */
static inline bool nest_holds(const struct nest *nest, uint32_t loop, uint32_t node)
{
    uint32_t around = nest->loop_of[node];

    while (around != NONE && around > loop)
        around = nest->loops.items[around].parent;
    return around == loop;
}

#endif
