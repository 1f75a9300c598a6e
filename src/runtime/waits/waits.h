/* Times the calls in which a thread can block. All of these keep errno, make no cancellation
 * point, and may be called in a signal handler. */
#ifndef SONDE_WAITS_WAITS_H
#define SONDE_WAITS_WAITS_H

#include "common/base/wait_kind.h"
#include "runtime/export.h"
#include "runtime/waits/takers.h"

#include <stdint.h>

enum wait_state {
    WAIT_IS_UNSEEN,
    WAIT_IS_BEGUN,
    WAIT_IS_MISSED, /* it can only be counted, at its end */
};

/* One call, on its wrapper's stack. The wrapper fills in all but `state`. */
struct wait_call {
    const char *name; /* a string constant: "read" */
    enum wait_kind kind;
    const struct linked_frame *frame; /* the wrapper's own */
    uintptr_t object; /* a lock's address or 0; for I/O a descriptor or WAIT_NO_FILE */
    uintptr_t holder; /* who took the lock (takers.h), or 0 */
    enum wait_state state;
};

#define WAIT_NO_FILE ((uintptr_t)-1)

/* A call may be left by longjmp or cancellation, with no end. quick.h has the same two for
 * stand-ins that may be called a million times a second. */
void wait_begin(struct wait_call *call) EXPORTED(wait_begin);
void wait_end(const struct wait_call *call, uint64_t bytes) EXPORTED(wait_end);

/* Ends a call that opened `path`, relative to the descriptor `folder`, as `file`; that is negative
 * if it failed. A `path` of NULL leaves the name to the kernel. */
void wait_end_open(const struct wait_call *call, int file, int folder, const char *path)
    EXPORTED(wait_end_open);

/* What descriptors stand for. A negative one is passed over. */
enum wait_channel { WAIT_PIPE, WAIT_SOCKET, WAIT_NONBLOCKING_SOCKET };
void wait_note_channel(int file, enum wait_channel channel) EXPORTED(wait_note_channel);
void wait_note_blocking(int file, bool can_block) EXPORTED(wait_note_blocking);
void wait_note_copy(int source, int file) EXPORTED(wait_note_copy);
/* Before they are closed, since another thread may get a number at once. */
void wait_forget_files(unsigned first, unsigned last) EXPORTED(wait_forget_files);
/* The working folder has changed. */
void wait_forget_folder(void) EXPORTED(wait_forget_folder);
/* From now on it may change unseen. */
void wait_distrust_folder(void) EXPORTED(wait_distrust_folder);

/* The caller is about to start a task that shares its memory and thread-local variables. That is
 * either the child of a vfork, or one that `stays` beside it. */
void wait_expect_guest(bool stays) EXPORTED(wait_expect_guest);

/* Notes the moment at which a child was found killed, which it could not do itself. */
void wait_note_death(int pid) EXPORTED(wait_note_death);

#endif
