/* The way into a thread's state. */
#ifndef SONDE_WAITS_ENTRY_H
#define SONDE_WAITS_ENTRY_H

#include "common/base/syscall.h"
#include "runtime/core/thread.h"

enum { GUEST_STAYS = UINT8_MAX };

/* A child of vfork or of a bare clone sees its parent's state, but has other clocks and files. */
static inline bool is_own(const struct thread *thread)
{
    return SYSCALL(gettid) == thread->tid;
}

/* The caller's state, or NULL if it keeps no waits. */
static inline struct thread *waiting_thread(void)
{
    struct thread *thread = recorded_thread();

    if (!thread || !thread->waits.is_on)
        return NULL;
    if (__builtin_expect(thread->waits.guest_checks, 0)) {
        if (!is_own(thread))
            return NULL;
        thread->waits.guest_checks -= thread->waits.guest_checks != GUEST_STAYS;
    }
    return thread;
}

#endif
