/* The hardware events that the kernel names for every CPU. */
#include "runtime/counters/perf.h"

#include <errno.h>
#include <string.h>

#define GENERIC(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name
#define CACHE(cache, operation, result)                                                         \
    PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 | \
                            PERF_COUNT_HW_CACHE_RESULT_##result << 16

static const struct generic {
    const char *name;
    uint32_t type, config;
} generics[] = {
    {"cycles", GENERIC(CPU_CYCLES)},
    {"ref-cycles", GENERIC(REF_CPU_CYCLES)},
    {"instructions", GENERIC(INSTRUCTIONS)},
    {"stalled-cycles-frontend", GENERIC(STALLED_CYCLES_FRONTEND)},
    {"stalled-cycles-backend", GENERIC(STALLED_CYCLES_BACKEND)},
    {"bus-cycles", GENERIC(BUS_CYCLES)},
    {"branches", GENERIC(BRANCH_INSTRUCTIONS)},
    {"branch-misses", GENERIC(BRANCH_MISSES)},
    {"cache-references", GENERIC(CACHE_REFERENCES)},
    {"cache-misses", GENERIC(CACHE_MISSES)},
    {"L1-dcache-loads", CACHE(L1D, READ, ACCESS)},
    {"L1-dcache-load-misses", CACHE(L1D, READ, MISS)},
    {"L1-dcache-stores", CACHE(L1D, WRITE, ACCESS)},
    {"L1-dcache-store-misses", CACHE(L1D, WRITE, MISS)},
    {"L1-icache-loads", CACHE(L1I, READ, ACCESS)},
    {"L1-icache-load-misses", CACHE(L1I, READ, MISS)},
    {"LLC-loads", CACHE(LL, READ, ACCESS)},
    {"LLC-load-misses", CACHE(LL, READ, MISS)},
    {"LLC-stores", CACHE(LL, WRITE, ACCESS)},
    {"LLC-store-misses", CACHE(LL, WRITE, MISS)},
    {"dTLB-loads", CACHE(DTLB, READ, ACCESS)},
    {"dTLB-load-misses", CACHE(DTLB, READ, MISS)},
    {"dTLB-stores", CACHE(DTLB, WRITE, ACCESS)},
    {"dTLB-store-misses", CACHE(DTLB, WRITE, MISS)},
    {"iTLB-load-misses", CACHE(ITLB, READ, MISS)},
};

static int find(const char *name, struct counter_event *event, struct counter_problem *problem)
{
    for (size_t i = 0; i < sizeof generics / sizeof *generics; i++)
        if (strcmp(name, generics[i].name) == 0)
            return perf_try(
                (struct perf_code){.type = generics[i].type, .config = generics[i].config}, event,
                problem);
    return -ENOENT;
}

const struct counter_source hardware_source = {
    .label = COUNTER_HARDWARE,
    .find = find,
    PERF_OPERATIONS,
};
