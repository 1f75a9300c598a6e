/* Calls that the program timed itself. */
#ifndef SONDE_REGIONS_GIVEN_H
#define SONDE_REGIONS_GIVEN_H

#include "runtime/regions/node.h"

/* Brings figures that were just read from the node to the clock's present rate. */
void given_correct(const struct region *node, struct region_figures *figures);

#endif
