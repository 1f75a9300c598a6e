/* The perf event that triggers samples, as both the runtime and the launcher's probe open it. */
#ifndef SONDE_BASE_TASK_CLOCK_H
#define SONDE_BASE_TASK_CLOCK_H

#include "common/base/syscall.h"

#include <linux/perf_event.h>
#include <stdint.h>

/* Opens it, disabled, for the calling thread; returns a descriptor or a negative errno.
 * It never overflows in the kernel, where its signal would interrupt a blocking call. */
static inline int task_clock_open(uint64_t period_ns)
{
    struct perf_event_attr event = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof event,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = period_ns,
        .disabled = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };

    return (int)SYSCALL(perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

#endif
