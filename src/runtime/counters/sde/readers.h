/* Lets a library take its variables away while other threads read them without a lock.
 * A reader marks the time that it spends reading; who withdraws an event waits for those reads. */
#ifndef SONDE_COUNTERS_SDE_READERS_H
#define SONDE_COUNTERS_SDE_READERS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/single_threaded.h>

/* Used by one thread at a time, and by its signal handlers. */
struct sde_reader {
    _Atomic unsigned turn; /* odd during a read */
    _Atomic bool is_claimed;
    struct sde_reader *next;
    char apart[112]; /* keeps two readers out of one cache line */
};

/* NULL without memory. */
struct sde_reader *sde_reader_claim(void);
void sde_reader_release(struct sde_reader *reader);

/* Returns what sde_reader_leave needs. Reads nest. */
static inline unsigned sde_reader_enter(struct sde_reader *reader)
{
    unsigned turn = atomic_load_explicit(&reader->turn, memory_order_relaxed);

    if (__libc_single_threaded)
        atomic_store_explicit(&reader->turn, turn | 1, memory_order_relaxed);
    else
        atomic_exchange(&reader->turn, turn | 1); /* the one fence of a read */
    return turn;
}

static inline void sde_reader_leave(struct sde_reader *reader, unsigned turn)
{
    atomic_store_explicit(&reader->turn, turn & 1 ? turn : turn + 2, memory_order_release);
}

/* The same, at more cost, for a read that has no reader. */
void sde_visitor_enter(void);
void sde_visitor_leave(void);

/* Waits for the reads that have begun, but gives up on one after about a second: it may be a
 * callback that waits for the caller. */
void sde_readers_wait(void);

/* The parent's other threads read nothing here. */
void sde_readers_follow_fork(void);

#endif
