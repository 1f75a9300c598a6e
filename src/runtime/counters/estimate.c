/* Cycles, estimated as CPU time at the clock rate that a short loop measures. */
#include "common/base/decimal.h"
#include "runtime/core/clock.h"
#include "runtime/counters/cpu_x86_64.h"
#include "runtime/counters/usage.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

enum { TRIALS = 8, ROUNDS = 8192 };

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

    if (!is_nominal && strcmp(name, "cycles") != 0)
        return -ENOENT;
    if (rates_khz[is_nominal] == 0)
        atomic_compare_exchange_strong(&rates_khz[is_nominal], &none, measure_khz(is_nominal));
    uint64_t khz = rates_khz[is_nominal];
    char *end = stpcpy(event->meaning, is_nominal ? "CPU time, as cycles at the nominal "
                                                  : "CPU time, as cycles at the measured ");
    strcpy(decimal_put(end, khz / 1000), " MHz");
    return khz ? usage_try_cycles(khz, event, problem) : -ENOENT;
}

static int open_part(const struct counter_request *request, void **part,
                     struct counter_problem *problem)
{
    if (!(request->domains & COUNTER_USER_MODE))
        return counter_fail(problem, COUNTER_NOT_SUPPORTED, -EOPNOTSUPP,
                            "an estimate cannot count kernel mode alone", "count system-time");
    return usage_open(request, part, problem);
}

const struct counter_source estimate_source = {
    .label = COUNTER_ESTIMATE,
    .find = find,
    .open = open_part,
    USAGE_OPERATIONS,
};
