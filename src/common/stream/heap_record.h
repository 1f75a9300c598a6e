/* What `sonde record --heap` keeps up to date in place. Sizes are those that were asked for. */
#ifndef SONDE_STREAM_HEAP_RECORD_H
#define SONDE_STREAM_HEAP_RECORD_H

#include "common/stream/layout.h"

enum raw_heap_trait {
    RAW_HEAP_OWN_MALLOC = 1,      /* the program defines malloc */
    RAW_HEAP_OTHER_ALLOCATOR = 2, /* one besides libc's, which may have calls that sonde lacks */
    RAW_HEAP_EXTRAS_UNSEEN = 4,   /* its operator new and the like could not be redirected */
    RAW_HEAP_GO = 8,              /* the program is in Go, which has a heap of its own */
    RAW_HEAP_STOPPED = 16,        /* the program needed the memory, so no later call was counted */
};

/* One for each image. */
struct raw_heap {
    struct raw_record head;
    _Atomic uint32_t traits;
    _Atomic uint64_t peak_bytes;
    _Atomic uint64_t peak_ns;      /* on CLOCK_MONOTONIC */
    _Atomic uint64_t unplaced;     /* allocations that are counted, but without their stack */
    _Atomic uint64_t unseen_frees; /* blocks whose address was given out again while they lived */
    _Atomic uint64_t unseen_allocations; /* blocks that were freed without being known */
};

/* Numbers the current stack, for all threads. */
struct raw_heap_stack {
    struct raw_record head;
    uint32_t number;
    _Atomic uint64_t peak_bytes;
};

/* The owner's blocks of one class of size from one stack. The owner is 0 for any thread that is
 * not being recorded. */
struct raw_heap_total {
    struct raw_record head;
    uint32_t stack;
    uint64_t allocations, bytes;
    uint64_t least_bytes, greatest_bytes;
    uint64_t live_blocks, live_bytes;
    /* A new peak visits no record. Each catches up before its next change instead. */
    uint64_t seen_peak_bytes, at_seen_peak_bytes;
};

/* What the record had live when the process reached `peak_bytes`, its highest peak yet. */
static inline uint64_t raw_heap_at_peak(const struct raw_heap_total *total, uint64_t peak_bytes)
{
    return total->seen_peak_bytes == peak_bytes ? total->at_seen_peak_bytes : total->live_bytes;
}

#endif
