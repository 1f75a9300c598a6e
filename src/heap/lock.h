/* A lock that is held for a few instructions. No signal handler meets one that its own thread
 * holds, since the wrappers do not nest, and the child of a fork starts with new ones. */
#ifndef SONDE_HEAP_LOCK_H
#define SONDE_HEAP_LOCK_H

#include "common/base/syscall.h"
#include "heap/cpu_x86_64.h"

#include <stdatomic.h>
#include <time.h>

enum { CACHE_LINE_BYTES = 64 };

struct lock {
    atomic_bool is_held;
};

/* It sleeps rather than yields, so that a holder of lower priority gets to run. The sleeps grow:
 * thousands of waiters that all woke often would keep a preempted holder off the CPU for good. */
static __attribute__((noinline, unused)) void lock_await(struct lock *lock)
{
    enum { SPINS = 200, FIRST_SLEEP_NS = 20000, LONGEST_SLEEP_NS = 250000000 };
    struct timespec pause = {.tv_nsec = FIRST_SLEEP_NS};

    do {
        for (unsigned i = 0; atomic_load_explicit(&lock->is_held, memory_order_relaxed); i++) {
            if (i < SPINS) {
                cpu_relax();
                continue;
            }
            SYSCALL(nanosleep, &pause);
            pause.tv_nsec += pause.tv_nsec < LONGEST_SLEEP_NS ? pause.tv_nsec : 0;
        }
    } while (atomic_exchange_explicit(&lock->is_held, true, memory_order_acquire));
}

static inline void lock_take(struct lock *lock)
{
    if (atomic_exchange_explicit(&lock->is_held, true, memory_order_acquire))
        lock_await(lock);
}

static inline void lock_release(struct lock *lock)
{
    atomic_store_explicit(&lock->is_held, false, memory_order_release);
}

#endif
