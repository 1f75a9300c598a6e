/* Runs the kernels on a team of threads, and keeps the best of many short trials. */
#ifndef SONDE_ROOFS_MEASURE_H
#define SONDE_ROOFS_MEASURE_H

#include "common/base/error.h"
#include "tool/roofs/topology.h"

/* Adds the roofs of `threads` (one, or all CPUs) to the profile. `cpu_share` gets the share of the
 * time for which the worst served thread had a CPU. */
int measure_roofs(const struct topology *topology, size_t threads, struct profile *profile,
                  double *cpu_share, struct error *error);

#endif
