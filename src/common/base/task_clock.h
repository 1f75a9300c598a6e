/* The perf event that triggers samples, as both the runtime and the launcher's probe open it. */
#ifndef SONDE_BASE_TASK_CLOCK_H
#define SONDE_BASE_TASK_CLOCK_H

#include "common/base/syscall.h"

#include <linux/perf_event.h>
#include <stdint.h>
#include <time.h>

/* What an overflow writes to the event's ring. */
struct task_clock_record {
    struct perf_event_header head;
    uint64_t address;
    uint64_t time_ns;  /* CLOCK_MONOTONIC */
    uint64_t count_ns; /* the thread's time on a CPU since the event was enabled */
};

/* Opens it, disabled, for a thread of this process; returns a descriptor or a negative errno.
 * It never overflows in the kernel, where its signal would interrupt a blocking call. */
static inline int task_clock_open(int tid, uint64_t period_ns)
{
    struct perf_event_attr event = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof event,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = period_ns,
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TIME | PERF_SAMPLE_READ,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
        .disabled = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };

    return (int)SYSCALL(perf_event_open, &event, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

#endif
