/* Reads the meters around a region's calls. */
#ifndef SONDE_REGIONS_METERS_H
#define SONDE_REGIONS_METERS_H

#include "runtime/regions/node.h"

bool meters_are_on(void);

/* Before the call's start is read, and after its end is. */
void meters_begin(struct tree *tree, struct region *node);
void meters_end(struct region *node);

/* Adds the sums of one node to those of another, and resets them. */
void meters_move(struct tree *tree, struct region *from, struct region *to);
void meters_reset(struct region *node);

#endif
