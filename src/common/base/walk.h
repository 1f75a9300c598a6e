/* A depth-first walk over a forest of numbered nodes, of any depth, without recursion. */
#ifndef SONDE_BASE_WALK_H
#define SONDE_BASE_WALK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct walk {
    uint32_t node;
    bool leaving; /* each node is met twice: before its children, and after */
    uint32_t first_root;
    struct walk_links *links;
};

void walk_init(struct walk *walk, size_t node_count);
/* Makes `node` the first child of `parent`, or the first root if that is NONE. */
void walk_prepend(struct walk *walk, uint32_t parent, uint32_t node);
/* Takes a step; false at the end. */
bool walk_next(struct walk *walk);
void walk_free(struct walk *walk);

#endif
