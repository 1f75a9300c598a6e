/* Exclusive use of something that signal handlers use too, so that nobody may wait for long. */
#ifndef SONDE_COUNTING_CLAIM_H
#define SONDE_COUNTING_CLAIM_H

#include "common/base/syscall.h"

#include <stdatomic.h>
#include <stdbool.h>

enum { CLAIM_AT_ONCE = 0, CLAIM_PATIENTLY = 1000 };

static inline bool claim(_Atomic bool *is_busy, int yields)
{
    while (atomic_exchange(is_busy, true)) {
        if (yields-- == 0)
            return false;
        SYSCALL(sched_yield);
    }
    return true;
}

#endif
