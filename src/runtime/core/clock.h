/* Clocks, in nanoseconds. They pass by libc, whose calls the program may have replaced, and are
 * safe in a signal handler. */
#ifndef SONDE_CORE_CLOCK_H
#define SONDE_CORE_CLOCK_H

#include "runtime/export.h"

#include <stdint.h>
#include <time.h>

/* Makes clock_now fast at once, and not after its first calls. */
void clock_init(void) EXPORTED(clock_init);

/* CLOCK_MONOTONIC. */
uint64_t clock_now(void) EXPORTED(clock_now);

/* CLOCK_MONOTONIC_COARSE. */
struct timespec clock_coarse(void);

/* The vDSO's address, or 0 if its clocks are not in use. */
uintptr_t clock_vdso(void);

/* 0 if the clock is gone. */
uint64_t clock_read(clockid_t clock) EXPORTED(clock_read);

/* The time between the scheduler's ticks. */
uint32_t clock_tick(void);

enum cpu_clock {
    CPU_CLOCK_TICKED = 0,      /* user and kernel time, as the scheduler's ticks have found them */
    CPU_CLOCK_TICKED_USER = 1, /* the user part of that */
    CPU_CLOCK_EXACT = 2,
};

/* A thread's CPU clock, as Linux encodes it; a `tid` of 0 is the caller. */
static inline clockid_t thread_clock(int tid, enum cpu_clock kind)
{
    return (clockid_t)(~(unsigned)tid << 3 | 4 | kind);
}

#endif
