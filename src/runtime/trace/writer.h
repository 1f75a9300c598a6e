/* Where one thread writes its trace events. */
#ifndef SONDE_TRACE_WRITER_H
#define SONDE_TRACE_WRITER_H

#include "common/stream/trace_record.h"

#include <stdbool.h>
#include <stddef.h>

enum { TRACE_NAME_SLOTS = 4096 };

/* It passes with a thread's block to later threads, so short threads share chunks. */
struct trace_writer {
    uint64_t *next, *limit;
    struct raw_chunk *chunk;
    uint64_t last_time;
    uint32_t owner;
    volatile bool is_busy;
};

/* What the threads of a process image share. */
struct trace_image {
    _Atomic bool is_full;
    _Atomic uint32_t name_count;
    _Atomic uint64_t message_count;
    _Atomic bool is_reading; /* the gauges */
    _Atomic uint64_t due_ns;
    uint64_t read_ticks, read_ns, read_cpu_ns;                    /* at their last reading */
    uint64_t asked_ticks, number_in_proc;                         /* see RAW_MEMORY_WORDS */
    const struct raw_trace_name *_Atomic names[TRACE_NAME_SLOTS]; /* recent ones, by hash */
};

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
