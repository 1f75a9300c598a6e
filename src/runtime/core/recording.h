/* This process's part in a run of `sonde record`. */
#ifndef SONDE_CORE_RECORDING_H
#define SONDE_CORE_RECORDING_H

#include "common/stream/run.h"
#include "common/stream/writer.h"
#include "runtime/export.h"
#include "runtime/state/trace.h"

#include <stdbool.h>

/* What belongs to one process image. The kernel zeroes it in every child of a fork, even one that
 * skipped the fork handlers, so no child ever writes to its parent's stream. */
struct image {
    bool is_recording;
    int pid;
    struct stream stream;
    _Atomic uint32_t awaited_request; /* see keep.h */
    _Atomic uint32_t thread_count;
    _Atomic uint32_t perf_events;
    _Atomic uint32_t timers;
    _Atomic uint32_t blocks;
    _Atomic uint32_t risky_calls;   /* in progress: those that a new seccomp filter must wait for */
    struct thread *_Atomic threads; /* all blocks, in use or not */
    struct thread *_Atomic next_witnessed; /* see sampler/neighbours.h */
    _Atomic uint64_t idle_threads;
    struct heap *_Atomic heap; /* under --heap */
    _Atomic bool is_heap_claimed;
    _Atomic uint8_t has_object[RAW_OBJECT_MARKER + 1];
    struct trace_image trace;
};

struct recording {
    struct image *image; /* NULL unless this program was started under `sonde record` */
    struct raw_run *run;
    bool is_abandoned; /* in this process and all its descendants */
    uint64_t period_ns, tick_ns;
    /* Set by the preload: the function that one of its own stands in for, else the same address. */
    uintptr_t (*behind_stand_in)(uintptr_t address);
    /* thread_begin, for the parts below it that meet a thread whose start was not seen. */
    void (*begin_thread)(struct thread *thread);
    /* Set by the preload: its own path. That in the run file may have been changed by a process
     * that has given up its privileges. */
    const char *preload;
    char address[RAW_PATH_BYTES + 64]; /* of the run file */
};

extern struct recording recording EXPORTED(recording);

static inline bool is_recording(void)
{
    return recording.image && recording.image->is_recording;
}

#endif
