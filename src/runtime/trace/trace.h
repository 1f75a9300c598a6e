/* Single events for the timeline of `sonde record --trace`. Every call does nothing unless the
 * run is traced and the calling thread is recorded. None locks, allocates or changes errno, and
 * all are safe in a signal handler. Names are copied. An event that finds no room is counted. */
#ifndef SONDE_TRACE_TRACE_H
#define SONDE_TRACE_TRACE_H

#include "common/stream/trace_record.h"
#include "runtime/core/recording.h"

/* For callers that would rather not prepare an event for nothing. */
static inline bool is_tracing(void)
{
    return is_recording() && recording.run->traces;
}

/* A slice on the caller's thread, around something that may never return: one that is still open
 * at the end is closed then, and marked. trace_end takes what trace_begin gave, which may be 0,
 * and the bytes that were moved, or 0. */
uint64_t trace_begin(enum trace_category category, const char *name) EXPORTED(trace_begin);
void trace_end(uint64_t begun, uint64_t bytes) EXPORTED(trace_end);

/* A slice that has just ended, for a caller that only now knows that it is worth keeping. Its
 * moments are region_ticks(). */
void trace_slice(enum trace_category category, const char *name, uint64_t start, uint64_t end)
    EXPORTED(trace_slice);

void trace_instant(enum trace_category category, const char *name) EXPORTED(trace_instant);

/* A range may overlap anything, and any thread may stop it. Ids are the caller's, and unique in
 * the process. */
void trace_range_start(enum trace_category category, const char *name, uint64_t id)
    EXPORTED(trace_range_start);
void trace_range_stop(uint64_t id) EXPORTED(trace_range_stop);

/* From now on, the process's counter of this name has this value. */
void trace_counter(const char *name, enum trace_unit unit, double value) EXPORTED(trace_counter);

/* The caller's innermost begun slice sends this message, or completes its receipt. The record's
 * head and number are filled in. */
void trace_message(const struct raw_message *message) EXPORTED(trace_message);

#endif
