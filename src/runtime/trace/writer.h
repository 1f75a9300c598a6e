/* Where one thread writes its trace events. */
#ifndef SONDE_TRACE_WRITER_H
#define SONDE_TRACE_WRITER_H

#include "runtime/state/trace.h"

#include <stdbool.h>
#include <stddef.h>

/* Writes a long event for the calling thread, under `name` unless that is NULL. */
bool trace_write(struct raw_trace_event event, const char *name);

/* False if this is a signal handler that interrupted the writer's use. */
static inline bool trace_enter(struct trace_writer *writer)
{
    if (writer->is_busy)
        return false;
    writer->is_busy = true;
    atomic_signal_fence(memory_order_seq_cst);
    return true;
}

static inline void trace_leave(struct trace_writer *writer)
{
    atomic_signal_fence(memory_order_seq_cst);
    writer->is_busy = false;
}

/* Readers see all below `next`. */
static inline void trace_commit(struct trace_writer *writer, uint64_t *next)
{
    writer->next = next;
    atomic_store_explicit(&writer->chunk->used, (uint32_t)((char *)next - (char *)writer->chunk),
                          memory_order_release);
}

/* Whether single events may take this much more of the stream. */
bool trace_has_room(size_t bytes);

#endif
