/* The kernel's software events, through perf. */
#include "runtime/counters/perf.h"

#include <errno.h>
#include <string.h>

enum { BOTH_MODES = COUNTER_USER_MODE | COUNTER_KERNEL_MODE };

/* Without kernel mode, switches and migrations read 0, and faults miss those of system calls. So
 * a user who may not count there gets them from another source, or not at all. The clock counts
 * both modes whatever it is told. */
static const struct {
    const char *name;
    uint32_t config;
    uint16_t domains;
} events[] = {
    {"task-clock", PERF_COUNT_SW_TASK_CLOCK, COUNTER_USER_MODE},
    {"page-faults", PERF_COUNT_SW_PAGE_FAULTS, BOTH_MODES},
    {"minor-faults", PERF_COUNT_SW_PAGE_FAULTS_MIN, BOTH_MODES},
    {"major-faults", PERF_COUNT_SW_PAGE_FAULTS_MAJ, BOTH_MODES},
    {"context-switches", PERF_COUNT_SW_CONTEXT_SWITCHES, BOTH_MODES},
    {"cpu-migrations", PERF_COUNT_SW_CPU_MIGRATIONS, BOTH_MODES},
};

static int find(const char *name, struct counter_event *event, struct counter_problem *problem)
{
    for (size_t i = 0; i < sizeof events / sizeof *events; i++)
        if (strcmp(name, events[i].name) == 0)
            return perf_try((struct perf_code){.type = PERF_TYPE_SOFTWARE,
                                               .domains = events[i].domains,
                                               .config = events[i].config},
                            event, problem);
    return -ENOENT;
}

const struct counter_source software_source = {
    .label = COUNTER_KERNEL,
    .find = find,
    PERF_OPERATIONS,
};
