/* Finds out whether perf events open here, before any recorded process risks the call. */
#ifndef SONDE_LAUNCH_PERF_PROBE_H
#define SONDE_LAUNCH_PERF_PROBE_H

#include "common/stream/run.h"

/* Returns the event's descriptor or a negative errno. A seccomp filter that kills is -EPERM. */
int perf_probe_open(void);

/* The same, and sets the run's `perf_state`. The kernel's first perf event takes milliseconds to
 * open, and the others microseconds for as long as one is held. So call this before the program
 * starts, and keep the descriptor until it ends. */
int perf_probe_hold(struct raw_run *run);

#endif
