/* A wait under a mask of its own, such as sigsuspend, gives that mask up when the first handler is
 * entered. If that handler is sonde's, the call would fail with EINTR and the signal that the mask
 * let in would stay pending. So the handler restarts the call.
 *
 * A tick during the return from a handler of the program's finds the same registers. To tell the
 * two apart, the sampling signal is blocked around the call, and only the wait's mask opens it. */
#ifndef SONDE_SAMPLER_MASKED_WAIT_H
#define SONDE_SAMPLER_MASKED_WAIT_H

#include "runtime/core/thread.h"

#include <sys/syscall.h>
#include <ucontext.h>

struct masked_wait {
    struct masked_call call;
    uintptr_t function; /* libc's, which gets the samples that were held back */
    bool is_cancellation_point;

    struct thread *thread;    /* NULL if the wait is left alone */
    struct masked_call outer; /* the one whose handler makes this one */
    int cancel_type;
    bool was_blocked;
};

/* Both keep errno. The call's mask may be NULL, or any pointer. */
void masked_wait_begin(struct masked_wait *wait) EXPORTED(masked_wait_begin);
void masked_wait_end(const struct masked_wait *wait) EXPORTED(masked_wait_end);

static inline bool masked_wait_is_call(long number)
{
    return number == SYS_rt_sigsuspend || number == SYS_ppoll || number == SYS_pselect6 ||
           number == SYS_epoll_pwait || number == SYS_epoll_pwait2;
}

/* The mask among the six arguments of such a system call, or NULL. */
const sigset_t *masked_wait_mask_of(long number, const long *arguments)
    EXPORTED(masked_wait_mask_of);

/* For the handler, when the sampling signal is sonde's own. */
void masked_wait_resume(const struct thread *thread, ucontext_t *context);

#endif
