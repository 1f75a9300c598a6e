/* Names each mistake in the use of regions once: on stderr, and in the recording. */
#ifndef SONDE_REGIONS_SLIPS_H
#define SONDE_REGIONS_SLIPS_H

#include "runtime/regions/regions.h"

/* A quiet slip goes only to the recording. */
void slip_tell(enum raw_slip_kind kind, const char *name, size_t length, bool is_quiet);

#endif
