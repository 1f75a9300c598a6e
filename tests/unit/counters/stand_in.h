/* Forced into every file of test_counters, so that its system calls and rdpmc reach the test. */
#ifndef SONDE_TESTS_COUNTERS_STAND_IN_H
#define SONDE_TESTS_COUNTERS_STAND_IN_H

#define direct_syscall real_syscall
#include "common/base/syscall_x86_64.h"
#undef direct_syscall

#include <stdint.h>

long direct_syscall(long number, long a, long b, long c, long d, long e, long f);

uint64_t scripted_rdpmc(uint32_t number);
#define read_pmu_counter scripted_rdpmc

#endif
