/* The trace's side of region timers. */
#ifndef SONDE_TRACE_REGIONS_H
#define SONDE_TRACE_REGIONS_H

#include "common/stream/trace_record.h"

#include <stdbool.h>

/* Cheaper to ask than is_tracing(), and true whenever that is. */
extern __attribute__((visibility("hidden"))) bool regions_are_traced;

/* A call of the calling thread is over. */
void trace_region(uint32_t number, uint64_t start, uint64_t end, enum raw_trace_fate fate);

#endif
