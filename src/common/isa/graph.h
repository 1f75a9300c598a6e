/* A directed graph whose root is node 0, and its dominators. For the sonde command only. */
#ifndef SONDE_ISA_GRAPH_H
#define SONDE_ISA_GRAPH_H

#include "common/base/map.h"
#include "common/base/vec.h"

#include <stdbool.h>

enum direction { FORWARDS, BACKWARDS };

struct edge {
    uint32_t from, to;
    bool is_taken;    /* by a conditional branch */
    uint32_t next[2]; /* by direction: the next edge out of `from`, and the next into `to` */
};

struct node {
    uint32_t first[2]; /* by direction: an edge out, and an edge in */
};

/* A zeroed graph is empty. */
struct graph {
    VEC(struct node) nodes;
    VEC(struct edge) edges;
};

/* Declares `edge`, the index of each edge out of the node, or into it, in turn. */
#define GRAPH_EACH(edge, graph, node, direction)                                    \
    for (uint32_t edge = (graph)->nodes.items[node].first[direction]; edge != NONE; \
         edge = (graph)->edges.items[edge].next[direction])

uint32_t graph_add_node(struct graph *graph);
void graph_add_edge(struct graph *graph, uint32_t from, uint32_t to, bool is_taken);
void graph_free(struct graph *graph);

/* A depth-first search, which may go on from several starts. */
struct search {
    const struct graph *graph;
    enum direction direction;
    const bool *is_cut;  /* by edge: those not to follow; may be NULL */
    uint32_t *start_of;  /* by node: the start that reached it first, or NONE */
    VEC(uint32_t) order; /* the nodes reached, each after all that it was first to reach */
};

struct search search_make(const struct graph *graph, enum direction direction, const bool *is_cut);
/* Does nothing if the node was reached before. */
void search_from(struct search *search, uint32_t start);
void search_free(struct search *search);

struct dominators {
    uint32_t *parent; /* by node: its immediate dominator; NONE if the root does not reach it */
    uint32_t *rank;   /* greater for a dominator */
};

struct dominators dominators_find(const struct graph *graph);
/* Whether every path from the root to `node` passes `guard`. The root must reach both. */
bool dominates(const struct dominators *dominators, uint32_t guard, uint32_t node);
void dominators_free(struct dominators *dominators);

/* An array of NONE, for the caller to free. */
uint32_t *graph_no_indexes(size_t count);

#endif
