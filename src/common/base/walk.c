#include "common/base/walk.h"

#include "common/base/alloc.h"
#include "common/base/map.h"

#include <stdlib.h>
#include <string.h>

struct walk_links {
    uint32_t parent, first_child, next_sibling;
};

void walk_init(struct walk *walk, size_t node_count)
{
    *walk = (struct walk){.node = NONE, .first_root = NONE};
    walk->links = alloc_array(node_count, sizeof *walk->links);
    memset(walk->links, 0xff, node_count * sizeof *walk->links);
}

void walk_prepend(struct walk *walk, uint32_t parent, uint32_t node)
{
    uint32_t *first = parent == NONE ? &walk->first_root : &walk->links[parent].first_child;

    walk->links[node].parent = parent;
    walk->links[node].next_sibling = *first;
    *first = node;
}

bool walk_next(struct walk *walk)
{
    if (walk->node == NONE) {
        walk->node = walk->first_root;
        walk->leaving = false;
        return walk->node != NONE;
    }
    const struct walk_links *links = &walk->links[walk->node];
    uint32_t entered = walk->leaving ? links->next_sibling : links->first_child;

    if (entered != NONE)
        walk->node = entered;
    else if (walk->leaving)
        walk->node = links->parent;
    walk->leaving = entered == NONE;
    return walk->node != NONE;
}

void walk_free(struct walk *walk)
{
    free(walk->links);
    walk->links = NULL;
}
