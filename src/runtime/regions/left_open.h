/* A region that is left open on an error path and then begun again looks like recursion, until the
 * first call proves never to end. Then that call is given up, and what only ever ran directly
 * inside it moves up beside it: the later calls of the region, and its true siblings. */
#ifndef SONDE_REGIONS_LEFT_OPEN_H
#define SONDE_REGIONS_LEFT_OPEN_H

#include "runtime/regions/node.h"

/* A folded call has no node, so until `node` is known to recurse it is timed on the side. */
void left_open_begin_folded(struct tree *tree, struct region *node);
void left_open_end_folded(struct region *node, uint64_t now);

/* Gives up the calls inside `outer`, or all for NULL, that were begun again, and all that is open
 * inside them. Their nodes stay on the path, with no start. Returns the outermost, or NULL. */
struct region *left_open_give_up(struct tree *tree, const struct region *outer, uint64_t now);

/* Whether a later call of an open region has ended inside it, with no sign of true recursion. */
bool left_open_is_likely(const struct tree *tree, const struct region *node);

#endif
