/* Answers traced processes that ask how much memory they have; see RAW_MEMORY_WORDS. */
#ifndef SONDE_LAUNCH_MEMORY_READER_H
#define SONDE_LAUNCH_MEMORY_READER_H

#include "common/stream/run.h"

#include <sys/types.h>

/* Call before the program starts. Returns a sidekick's id, or 0 if the run is not traced. */
pid_t memory_reader_start(struct raw_run *run);

#endif
