/* The time-stamp counter. */
#ifndef SONDE_CORE_TICKS_X86_64_H
#define SONDE_CORE_TICKS_X86_64_H

#include <cpuid.h>
#include <stdbool.h>
#include <stdint.h>

static inline uint64_t counter_read(void)
{
    return __builtin_ia32_rdtsc();
}

/* Whether it keeps one rate in every power state. */
static inline bool counter_is_invariant(void)
{
    unsigned a, b, c, d;

    return __get_cpuid(0x80000007, &a, &b, &c, &d) && (d & 1 << 8);
}

#endif
