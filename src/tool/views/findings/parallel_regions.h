/* Tells which OpenMP parallel region a stack is in. */
#ifndef SONDE_VIEWS_FINDINGS_PARALLEL_REGIONS_H
#define SONDE_VIEWS_FINDINGS_PARALLEL_REGIONS_H

#include "tool/views/findings/inquiry.h"

/* By stack, for the caller to free: the location of the innermost region that it is in, or NONE. */
uint32_t *parallel_regions_by_stack(const struct profile *profile);

#endif
