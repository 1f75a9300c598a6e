/* A scripted kernel with a PMU. Zeroed, it passes every call to the real one. */
#ifndef SONDE_TESTS_COUNTERS_PMU_H
#define SONDE_TESTS_COUNTERS_PMU_H

#include <stdbool.h>
#include <stdint.h>

enum { BIG_CORE = 4, SMALL_CORE = 10 };

extern struct pmu {
    int counters; /* 0 for no stand-in */
    int taken;    /* of those, by a watchdog */
    int error;    /* of every open */
    uint64_t missing_config;
    int paranoia; /* perf_event_paranoid */
    bool is_hybrid, allows_rdpmc, refuses_kernel_mode;
    int open_events, open_descriptors, reads, rdpmcs;
} pmu;

/* Lets time pass on a kind of core (0 if there is one), with each group on the PMU for this share
 * of it. An event counts its config plus 1 each nanosecond, or twice that with kernel mode. */
void pmu_run(uint64_t ns, double share, int core);

/* As a program does that closes all its files. */
void pmu_close_descriptors(void);

#endif
