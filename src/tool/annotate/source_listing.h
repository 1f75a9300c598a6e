/* A function's source lines. */
#ifndef SONDE_ANNOTATE_SOURCE_LISTING_H
#define SONDE_ANNOTATE_SOURCE_LISTING_H

#include "tool/annotate/annotation.h"

/* Adds a part for each file that the function has lines in, the one that defines it first. */
void source_listing_fill(struct annotation *annotation, struct listing *listing);

#endif
