/* What all translated threads share. Whoever changes it holds the lock, with signals blocked. */
#ifndef SONDE_EXACT_ENGINE_H
#define SONDE_EXACT_ENGINE_H

#include "exact/context.h"

enum { BRANCH_SLOTS = 1 << 16 };

/* Tables that translated code indexes. They lie below 2 GiB, so it needs no base register. */
struct tables {
    /* For indirect branches, by the target's low 16 bits: counted code's, then muted code's. */
    const void *branches[2][BRANCH_SLOTS];
    uint8_t is_special_call[1 << 16];
};

struct engine {
    struct tables *tables;
    struct exact_counter *counters;
    _Atomic uint32_t counter_count;
    bool has_fast_loop;                    /* the instruction */
    bool is_traced;                        /* when last asked */
    bool has_bare_threads;                 /* whose thread pointer leads nowhere */
    bool handles_faults;                   /* the program has had a handler for them */
    const struct exact_observer *observer; /* NULL unless the whole process is counted */
    /* This process was forked while another thread held the lock, so all may be half changed. */
    bool is_torn;
};

extern struct engine engine __attribute__((visibility("hidden")));

/* Sets up the memory above, or keeps it. Call with signals blocked and the lock held. */
bool engine_init(void);

/* Call before a thread gets this thread pointer. */
void engine_note_thread_pointer(uintptr_t pointer);

void engine_lock(void);
void engine_unlock(void);

/* Call with the lock held. From now on an unlock wakes all waiters, since one that is stopped would
 * never pass the lock on. */
void engine_expect_stops(void);

/* Needs no lock. False in a forked child, until it has had the lock and left nothing torn. */
bool engine_is_known_whole(void);

/* Zeroed memory that is never freed, or NULL. */
void *engine_allocate(size_t size);

#endif
