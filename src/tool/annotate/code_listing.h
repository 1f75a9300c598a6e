/* A function's instructions, from the machine code in a result. */
#ifndef SONDE_ANNOTATE_CODE_LISTING_H
#define SONDE_ANNOTATE_CODE_LISTING_H

#include "tool/annotate/annotation.h"

/* An address for each location, for the caller to free: where its instruction starts, if it is in
 * stored code of a wanted function, and else its own. */
uint64_t *instruction_starts(const struct profile *profile, const bool *wanted);

/* Adds a part for each stretch of the function's own code, then for the sampled copies that were
 * inlined elsewhere, then for the sampled addresses whose code is not stored. */
void code_listing_fill(struct annotation *annotation, struct listing *listing);

#endif
