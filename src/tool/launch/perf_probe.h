/* Finds out whether perf events open here, before any recorded process risks the call. */
#ifndef SONDE_LAUNCH_PERF_PROBE_H
#define SONDE_LAUNCH_PERF_PROBE_H

#include "common/stream/run.h"

#include <sys/types.h>

/* Returns the event's descriptor or a negative errno. A seccomp filter that kills is -EPERM. */
int perf_probe_open(void);

/* The kernel's first perf event takes milliseconds to open, and the others microseconds for as
 * long as one is held. So the probe holds its own until the run ends. */
struct perf_probe {
    int descriptor; /* if sonde holds it, else negative */
    pid_t holder;   /* if a sidekick does */
};

/* Each sets the run's `perf_state`: the first before it returns, the second soon. */
struct perf_probe perf_probe_now(struct raw_run *run);
struct perf_probe perf_probe_in_background(struct raw_run *run);

void perf_probe_end(const struct perf_probe *probe, const struct raw_run *run);

#endif
