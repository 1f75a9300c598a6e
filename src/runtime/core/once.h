/* Runs a function once in a process. pthread_once would call it from libc, and the translator
 * takes the libc code that follows such a call for the program's. */
#ifndef SONDE_CORE_ONCE_H
#define SONDE_CORE_ONCE_H

#include "common/base/syscall.h"

#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>

/* Starts zeroed. While the function runs it holds the pid, so a fork's child can start afresh. */
struct once {
    _Atomic int state;
};

static inline void run_once(struct once *once, void (*function)(void))
{
    enum { DONE = -1 };

    for (int state; (state = once->state) != DONE;) {
        int pid = (int)SYSCALL(getpid);

        if (state == pid) {
            SYSCALL(futex, &once->state, FUTEX_WAIT_PRIVATE, pid);
        } else if (atomic_compare_exchange_strong(&once->state, &state, pid)) {
            function();
            once->state = DONE;
            SYSCALL(futex, &once->state, FUTEX_WAKE_PRIVATE, INT_MAX);
        }
    }
}

#endif
