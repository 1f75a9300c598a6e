/* Times the calls in which a thread can block. All of these keep errno, make no cancellation
 * point, and may be called in a signal handler. */
#ifndef SONDE_WAITS_WAITS_H
#define SONDE_WAITS_WAITS_H

#include "common/base/wait_kind.h"
#include "runtime/export.h"
#include "runtime/waits/takers.h"

#include <stdint.h>

/* One call, on its wrapper's stack. The wrapper fills in all but `start_ns`. */
struct wait_call {
    const char *name; /* a string constant: "read" */
    enum wait_kind kind;
    uintptr_t site;    /* the wrapper's return address */
    uintptr_t object;  /* a lock's address or 0; for I/O a descriptor or WAIT_NO_FILE */
    uintptr_t holder;  /* who took the lock (takers.h), or 0 */
    uint64_t start_ns; /* 0 if the call is not being timed */
    const struct linked_frame *frame; /* the wrapper's own, or NULL */
};

#define WAIT_NO_FILE ((uintptr_t)-1)

/* In place of the bytes: the call did not reach the kernel, and counts only if it was slow. */
#define WAIT_NO_CALL UINT64_MAX

/* A call may be left by longjmp or cancellation, with no end. One that opens a file sets `object`
 * before its end. */
void wait_begin(struct wait_call *call) EXPORTED(wait_begin);
void wait_end(const struct wait_call *call, uint64_t bytes) EXPORTED(wait_end);

/* These descriptors may now stand for other files. */
void wait_forget_files(unsigned first, unsigned last) EXPORTED(wait_forget_files);

/* Notes the moment at which a child was found killed, which it could not do itself. */
void wait_note_death(int pid) EXPORTED(wait_note_death);

#endif
