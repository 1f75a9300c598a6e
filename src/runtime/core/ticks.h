/* The region clock: the CPU's counter where it can be trusted, else CLOCK_MONOTONIC. */
#ifndef SONDE_CORE_TICKS_H
#define SONDE_CORE_TICKS_H

#include "runtime/export.h"

#include <stdbool.h>
#include <stdint.h>

uint64_t region_ticks(void) EXPORTED(region_ticks);
double region_seconds_per_tick(void) EXPORTED(region_seconds_per_tick);
bool region_clock_is_tsc(void) EXPORTED(region_clock_is_tsc);

/* Chooses the clock, once for a program and its forks. */
void ticks_init(void);

/* Measures the clock's rate again if that would now be much more exact, and tells the recording.
 * Does nothing before ticks_init. Safe in a signal handler. */
void ticks_calibrate(void);

/* Gives a trace the clock's rate over the whole run so far, which keeps processes in step. */
void ticks_mark(void);

#endif
