/* Writes rocprofiler-systems' output files from a recording. */
#ifndef SONDE_ROCPROF_OUTPUTS_H
#define SONDE_ROCPROF_OUTPUTS_H

#include "tool/launch/record.h"
#include "tool/rocprof/paths.h"

/* `options` are those that it was recorded with. After a failure the other files are still
 * written, and `error` tells of the first. */
int outputs_write(const struct naming *naming, const struct record_options *options,
                  const struct recording *recording, struct error *error);

/* Before the run: fails if one of those files would replace another kind. */
int outputs_check(const struct naming *naming, const struct record_options *options,
                  struct error *error);

#endif
