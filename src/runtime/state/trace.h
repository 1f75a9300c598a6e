/* What each thread and each process image keep for the trace. */
#ifndef SONDE_STATE_TRACE_H
#define SONDE_STATE_TRACE_H

#include "common/stream/trace_record.h"

#include <stdbool.h>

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

#endif
