/* Counts a call of a hot site inside its stand-in. A system call leaves the CPU's caches of code
 * and branches cold, so every jump here costs as much as a reading of the clock. */
#ifndef SONDE_WAITS_QUICK_H
#define SONDE_WAITS_QUICK_H

#include "runtime/core/hot_calls.h"
#include "runtime/core/known_stacks.h"
#include "runtime/waits/descriptors.h"
#include "runtime/waits/rows.h"

#define QUICK static inline __attribute__((always_inline))
#define USUALLY(condition) __builtin_expect(!!(condition), 1)

QUICK bool wait_has_file(const struct wait_call *call)
{
    return wait_kind_is_io(call->kind) && call->kind != WAIT_OPEN && call->object != WAIT_NO_FILE;
}

/* All that tells a site's rows apart, but their stacks. Never 0. */
QUICK uintptr_t wait_subject(const struct thread *thread, const struct wait_call *call,
                             uintptr_t file)
{
    uintptr_t what =
        wait_has_file(call) ? file : call->object + call->holder * 0x9e3779b97f4a7c15ULL;

    return (what + ((uintptr_t)thread->openmp.as_worker << 16)) * 2 + 1;
}

/* Whether the site's last row is this call's too. */
QUICK bool wait_repeats(const struct thread *thread, const struct wait_site *site,
                        const struct wait_call *call)
{
    uintptr_t file =
        wait_has_file(call) && USUALLY(call->object < LOW_DESCRIPTORS)
            ? atomic_load_explicit(&low_descriptors[call->object], memory_order_relaxed)
            : 0;

    return USUALLY(site->subject == wait_subject(thread, call, file)) &&
           (USUALLY(!site->stack.key) || known_stack_is(&site->stack, call->frame));
}

QUICK bool wait_is_open(const struct open_wait *open, const struct wait_call *call)
{
    return USUALLY(open->row) && USUALLY(open->position == (uintptr_t)call);
}

/* The caller holds the thread's call track. A site that is not hot has no skips. */
QUICK bool wait_count_begin(struct thread *thread, const struct wait_call *call, uintptr_t position)
{
    struct thread_waits *waits = &thread->waits;
    uint64_t key = site_key_of(call);
    struct wait_site *site = (struct wait_site *)waits->sites.entries + (key & waits->sites.mask);

    if (!USUALLY(!waits->open.row) || !USUALLY(site->key == key) || !USUALLY(site->skips) ||
        !USUALLY(tick_stamp() == waits->stamp) || !wait_repeats(thread, site, call))
        return false;
    site->skips--;
    site->row->open_ns = waits->read_ns;
    waits->open.row = site->row;
    waits->open.site = site;
    waits->open.position = position;
    waits->open.watch = WATCH_COUNTED;
    return true;
}

/* `row` may be the open one, or a better one. */
QUICK bool wait_count_end(struct thread_waits *waits, struct raw_wait *row, uint64_t bytes)
{
    if (!USUALLY(waits->open.watch == WATCH_COUNTED) || !USUALLY(tick_stamp() == waits->stamp))
        return false;
    waits->open.row->open_ns = 0;
    waits->open.row = NULL;
    row->calls++;
    row->bytes += bytes;
    row->estimates |= RAW_ESTIMATED_WALL;
    return true;
}

/* An open that repeats its site's last one. */
QUICK bool wait_count_opened(struct thread_waits *waits, int file, const char *path)
{
    const struct wait_site *site = waits->open.site;

    if (!USUALLY((unsigned)file < LOW_DESCRIPTORS) || !USUALLY(path) ||
        !USUALLY(names_key(NULL, path) == site->opened_key))
        return false;
    atomic_store_explicit(&low_descriptors[file], (uintptr_t)site->opened_file,
                          memory_order_release);
    return wait_count_end(waits, site->opened_row, 0);
}

/* A guest must not even claim the track. */
QUICK bool wait_enter_quickly(struct thread *thread)
{
    if (!USUALLY(thread) || !USUALLY(recording.image->is_recording) ||
        !USUALLY(thread->waits.is_on) || !USUALLY(!thread->waits.guest_checks) ||
        !USUALLY(!thread->call_track.is_busy))
        return false;
    thread->call_track.is_busy = true;
    atomic_signal_fence(memory_order_seq_cst);
    return true;
}

/* Runs `quickly`, which may use `thread`, or else `slowly`. */
#define QUICKLY_OR(quickly, slowly)            \
    struct thread *thread = thread_current;    \
    if (USUALLY(wait_enter_quickly(thread))) { \
        bool is_done = quickly;                \
        track_leave(&thread->call_track);      \
        if (USUALLY(is_done))                  \
            return;                            \
    }                                          \
    slowly

QUICK void wait_begin_quickly(struct wait_call *call)
{
    const struct wait_call constants = *call; /* which the compiler would forget at a fence */

    call->state = WAIT_IS_BEGUN;
    QUICKLY_OR(wait_count_begin(thread, &constants, (uintptr_t)call), wait_begin(call));
}

QUICK void wait_end_quickly(const struct wait_call *call, uint64_t bytes)
{
    QUICKLY_OR(wait_is_open(&thread->waits.open, call) &&
                   wait_count_end(&thread->waits, thread->waits.open.row, bytes),
               wait_end(call, bytes));
}

QUICK void wait_end_open_quickly(const struct wait_call *call, int file, int folder,
                                 const char *path)
{
    QUICKLY_OR(wait_is_open(&thread->waits.open, call) &&
                   wait_count_opened(&thread->waits, file, path),
               wait_end_open(call, file, folder, path));
}

/* As wait_forget_files. */
QUICK void wait_forget_file(int file)
{
    if (USUALLY((unsigned)file < LOW_DESCRIPTORS))
        atomic_store_explicit(&low_descriptors[file], 0, memory_order_relaxed);
    else
        wait_forget_files((unsigned)file, (unsigned)file);
}

#endif
