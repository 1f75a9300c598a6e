/* This process's part in a run of `sonde record`. */
#ifndef SONDE_CORE_RECORDING_H
#define SONDE_CORE_RECORDING_H

#include "common/stream/run.h"
#include "common/stream/writer.h"
#include "runtime/core/export.h"
#include "runtime/trace/writer.h"

#include <stdbool.h>

/* What belongs to one process image. The kernel zeroes it in every child of a fork, even one that
 * skipped the fork handlers, so no child ever writes to its parent's stream. */
struct image {
    bool is_recording;
    int pid;
    uint32_t number; /* in the run */
    struct stream stream;
    _Atomic uint32_t thread_count;
    _Atomic uint32_t perf_events;
    _Atomic bool is_opening_perf;
    struct thread *_Atomic threads; /* all blocks, in use or not */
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
    char folder[RAW_PATH_BYTES];
};

extern struct recording recording EXPORTED(recording);

static inline bool is_recording(void)
{
    return recording.image && recording.image->is_recording;
}

/* Joins the run in `folder` and starts to sample the caller, which must be the only thread.
 * If that fails, the program runs on unrecorded. */
void recording_start(const char *folder, char *const arguments[], struct raw_rank rank)
    EXPORTED(recording_start);

/* Makes the child of a fork a process of its own. */
void recording_follow_fork(void) EXPORTED(recording_follow_fork);

/* Settles the accounts of all threads, since the image may end now. Sampling goes on, and
 * RAW_NOT_ENDED takes it back. Does nothing in the child of a vfork. */
void recording_settle(enum raw_ending ending) EXPORTED(recording_settle);

/* Ends the recording of this process for good, so that sonde makes no more system calls in it. */
void recording_abandon(enum raw_miss_cause cause);

#endif
