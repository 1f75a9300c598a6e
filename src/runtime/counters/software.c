/* The one software event of the kernel's that only perf gives. The `usage` source has the rest,
 * for every user and with no locked memory. */
#include "runtime/counters/perf.h"

#include <errno.h>
#include <string.h>

static int find(const char *name, struct counter_event *event, struct counter_problem *problem)
{
    /* It happens in kernel mode. */
    const struct perf_code migrations = {.type = PERF_TYPE_SOFTWARE,
                                         .domains = COUNTER_USER_MODE | COUNTER_KERNEL_MODE,
                                         .config = PERF_COUNT_SW_CPU_MIGRATIONS};

    return strcmp(name, "cpu-migrations") == 0 ? perf_try(migrations, event, problem) : -ENOENT;
}

const struct counter_source software_source = {
    .label = COUNTER_KERNEL,
    .find = find,
    PERF_OPERATIONS,
};
