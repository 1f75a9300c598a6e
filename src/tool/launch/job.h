/* The parallel job that sonde itself is a rank of, as in `mpirun sonde record`. */
#ifndef SONDE_LAUNCH_JOB_H
#define SONDE_LAUNCH_JOB_H

#include "common/base/error.h"
#include "common/stream/rank.h"

#include <stdint.h>

/* Its size is 0 unless sonde was started as one of several ranks. */
struct raw_rank job_own_rank(void);

/* A number that all ranks of this job get, and those of no other. */
int job_identify(struct raw_rank rank, uint64_t *id, struct error *error);

#endif
