/* Serves the run's requests to dither the scheduler: see common/stream/dither.h. */
#ifndef SONDE_LAUNCH_DITHER_H
#define SONDE_LAUNCH_DITHER_H

#include "common/stream/run.h"

#include <sys/types.h>

/* Returns the sidekick's id, for sidekick_end; not positive if the run has none. */
pid_t dither_start(struct raw_run *run);

#endif
