/* Cycles, estimated as CPU time at the clock rate that a short loop measures. */
#include "common/base/syscall.h"
#include "runtime/core/clock.h"
#include "runtime/counters/cpu_x86_64.h"
#include "runtime/counters/memory.h"
#include "runtime/counters/source.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { TRIALS = 8, ROUNDS = 8192, KHZ_PER_GHZ = 1000000 };

struct estimates {
    const struct counter_request *request;
    clockid_t clock;
    uint64_t start_ns;
};

/* The fastest trial is the one that nothing disturbed. */
static uint64_t measure_khz(bool is_nominal)
{
    uint64_t least_ns = UINT64_MAX, cycles = (uint64_t)ROUNDS * CYCLES_PER_ROUND;

    for (int trial = 0; trial < TRIALS; trial++) {
        uint64_t start_ns = clock_now(), start = read_nominal_cycles();
        spend_cycles(ROUNDS);
        uint64_t nominal = read_nominal_cycles() - start, ns = clock_now() - start_ns;
        if (ns > 0 && ns < least_ns) {
            least_ns = ns;
            cycles = is_nominal ? nominal : cycles;
        }
    }
    return cycles * KHZ_PER_GHZ / least_ns;
}

static int find(const char *name, struct counter_event *event, struct counter_problem *problem)
{
    static _Atomic uint64_t rates_khz[2];
    bool is_nominal = strcmp(name, "ref-cycles") == 0;
    uint64_t none = 0;

    (void)problem;
    if (!is_nominal && strcmp(name, "cycles") != 0)
        return -ENOENT;
    if (rates_khz[is_nominal] == 0)
        atomic_compare_exchange_strong(&rates_khz[is_nominal], &none, measure_khz(is_nominal));
    event->code[0] = rates_khz[is_nominal];
    snprintf(event->meaning, sizeof event->meaning, "CPU time, as cycles at the %s %u MHz",
             is_nominal ? "nominal" : "measured", (unsigned)(event->code[0] / 1000));
    return event->code[0] ? 0 : -ENOENT;
}

static int open_part(const struct counter_request *request, void **part,
                     struct counter_problem *problem)
{
    if (!(request->domains & COUNTER_USER_MODE))
        return counter_fail(problem, COUNTER_NOT_SUPPORTED, -EOPNOTSUPP,
                            "an estimate cannot count kernel mode alone", "count system-time");
    struct estimates *estimates = counter_allocate(sizeof *estimates);
    if (!estimates)
        return counter_fail_for_memory(problem);
    estimates->request = request;
    *part = estimates;
    return 0;
}

static int reset(void *part)
{
    struct estimates *estimates = part;

    estimates->start_ns = clock_read(estimates->clock);
    return estimates->start_ns ? 0 : -ESRCH;
}

static int start(void *part, struct counter_problem *problem)
{
    struct estimates *estimates = part;

    estimates->clock = thread_clock((int)SYSCALL(gettid), CPU_CLOCK_EXACT);
    if (reset(part) != 0)
        return counter_fail(problem, COUNTER_REFUSED, -EPERM, "the CPU clock is refused", NULL);
    return 0;
}

static int read_part(void *part, int64_t *values, uint64_t *scaled)
{
    const struct estimates *estimates = part;
    uint64_t now_ns = clock_read(estimates->clock);

    (void)scaled;
    if (now_ns < estimates->start_ns)
        return -ESRCH;
    for (size_t i = 0; i < estimates->request->count; i++)
        values[i] = (int64_t)((double)(now_ns - estimates->start_ns) *
                              (double)estimates->request->events[i].code[0] / KHZ_PER_GHZ);
    return 0;
}

const struct counter_source estimate_source = {
    .label = COUNTER_ESTIMATE,
    .find = find,
    .open = open_part,
    .close = counter_release,
    .start = start,
    .read = read_part,
    .reset = reset,
};
