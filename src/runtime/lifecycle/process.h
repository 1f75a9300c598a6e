/* Starts and ends every part of the runtime for a process image. */
#ifndef SONDE_LIFECYCLE_PROCESS_H
#define SONDE_LIFECYCLE_PROCESS_H

#include "runtime/core/recording.h"

/* Joins the run at `address` and starts to sample the caller, which must be the only thread.
 * If that fails, the program runs on unrecorded. */
void recording_start(const char *address, char *const arguments[], struct raw_rank rank)
    EXPORTED(recording_start);

/* Makes the child of a fork a process of its own. */
void recording_follow_fork(void) EXPORTED(recording_follow_fork);

/* Settles the accounts of all threads, since the image may end now. Sampling goes on, and
 * RAW_NOT_ENDED takes it back. Does nothing in the child of a vfork. */
void recording_settle(enum raw_ending ending) EXPORTED(recording_settle);

/* The child of a vfork cannot unmap its copy of the environment once it has started its program. It
 * shares this with its parent's thread, whose next exec or spawn does. */
extern _Thread_local struct environment_copy {
    void *space;
    size_t size;
    long pid;
} last_environment_copy EXPORTED(last_environment_copy);

/* Ends the recording of this process for good, so that sonde makes no more system calls in it. */
void recording_abandon(enum raw_miss_cause cause) EXPORTED(recording_abandon);

#endif
