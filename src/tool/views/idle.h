/* Tells the waits that hold a run up from those of threads with nothing to do. */
#ifndef SONDE_VIEWS_IDLE_H
#define SONDE_VIEWS_IDLE_H

#include "tool/views/wall_split.h"

/* Beside the profile's waits, for the caller to free. `threads` has the parts of each thread. */
bool *idle_waits_find(const struct profile *profile, const struct wall_parts *threads);

#endif
