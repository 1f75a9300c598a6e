/* Counts a call of a hot site inside its stand-in. A system call leaves the CPU's caches cold, so
 * this follows one pointer and reads few lines: a hot site lends a slot all that its next calls
 * need. A signal handler may run between any two steps; lending.h says what it does then. */
#ifndef SONDE_WAITS_QUICK_H
#define SONDE_WAITS_QUICK_H

#include "runtime/core/thread.h"
#include "runtime/waits/descriptors.h"

#define QUICK static inline __attribute__((always_inline))
#define USUALLY(condition) __builtin_expect(!!(condition), 1)

enum { QUICK_SLOT_BITS = 6 };

struct quick_slot {
    _Alignas(64) uint64_t key; /* of its site */
    uintptr_t subject;
    struct raw_wait *row;
    int32_t skips;
    bool has_stack;
    union {
        struct stack_token stack;
        struct opened opened;
    };
};

/* The kernel zeroes it in the child of any fork. */
struct quick_table {
    const volatile uint64_t *tick_words;
    uint64_t stamp, read_ns; /* as in struct thread_waits */
    /* The call that is open, if it began here. It is whole only while it has a position. */
    struct raw_wait *volatile row;
    struct quick_slot *volatile slot;
    volatile uint64_t key;
    volatile uintptr_t position;
    struct quick_slot slots[1 << QUICK_SLOT_BITS];
};

/* NULL until the thread has a hot site, and while it may have a guest. */
extern _Thread_local struct quick_table *quick_current EXPORTED(quick_current);

/* Whether the call comes from the slot's stack. */
bool quick_has_stack(const struct quick_slot *slot, const struct linked_frame *own)
    EXPORTED(quick_has_stack);

QUICK uint64_t site_key_of(const struct wait_call *call)
{
    return call->frame->return_address ^ (uintptr_t)call->name << 16;
}

QUICK struct quick_slot *quick_slot_of(struct quick_table *table, uint64_t key)
{
    return &table->slots[key * 0x9e3779b97f4a7c15ULL >> (64 - QUICK_SLOT_BITS)];
}

QUICK bool wait_has_file(const struct wait_call *call)
{
    return wait_kind_is_io(call->kind) && call->kind != WAIT_OPEN && call->object != WAIT_NO_FILE;
}

/* What tells a site's rows apart, but for their stacks; 0 if that is not known at once. */
QUICK uintptr_t wait_subject(const struct wait_call *call)
{
    if (wait_has_file(call))
        return USUALLY(call->object < LOW_DESCRIPTORS)
                   ? atomic_load_explicit(&low_descriptors[call->object], memory_order_relaxed)
                   : 0;
    uintptr_t team = call->kind == WAIT_OPENMP && thread_current
                         ? (uintptr_t)thread_current->openmp.as_worker
                         : 0;

    return (call->object + (call->holder + (team << 16)) * 0x9e3779b97f4a7c15ULL) * 2 + 1;
}

QUICK bool quick_has_not_ticked(const struct quick_table *table)
{
    return USUALLY(table->tick_words[0] + table->tick_words[1] == table->stamp);
}

QUICK bool quick_begin(struct quick_table *table, const struct wait_call *call, uintptr_t position)
{
    uint64_t key = site_key_of(call);
    struct quick_slot *slot = quick_slot_of(table, key);
    struct raw_wait *row = slot->row;

    if (!USUALLY(slot->key == key) || !USUALLY(slot->subject == wait_subject(call)) ||
        !USUALLY(slot->skips > 0) || !USUALLY(!table->row) || !quick_has_not_ticked(table) ||
        !(USUALLY(!slot->has_stack) || quick_has_stack(slot, call->frame)))
        return false;
    slot->skips--;
    table->row = row;
    table->slot = slot;
    table->key = key;
    row->open_ns = table->read_ns;
    atomic_signal_fence(memory_order_seq_cst);
    table->position = position;
    return true;
}

/* Counts the open call in `better`, or else in its own row. */
QUICK bool quick_end(struct quick_table *table, struct raw_wait *better, uint64_t bytes)
{
    table->position = 0;
    struct raw_wait *row = table->row;

    if (!USUALLY(row))
        return false;
    row->open_ns = 0;
    row = better ? better : row;
    row->calls++;
    row->bytes += bytes;
    atomic_signal_fence(memory_order_seq_cst);
    table->row = NULL;
    return true;
}

/* NULL unless the call is open there, and no tick has fallen into it. */
QUICK struct quick_table *quick_table_with(const struct wait_call *call)
{
    struct quick_table *table = quick_current;

    return USUALLY(table) && USUALLY(table->position == (uintptr_t)call) &&
                   quick_has_not_ticked(table)
               ? table
               : NULL;
}

QUICK void wait_begin_quickly(struct wait_call *call)
{
    const struct wait_call constants = *call; /* which the compiler would forget at a fence */
    struct quick_table *table = quick_current;

    call->state = WAIT_IS_BEGUN;
    if (!USUALLY(table) || !USUALLY(quick_begin(table, &constants, (uintptr_t)call)))
        wait_begin(call);
}

QUICK void wait_end_quickly(const struct wait_call *call, uint64_t bytes)
{
    struct quick_table *table = quick_table_with(call);

    if (!USUALLY(table) || !USUALLY(quick_end(table, NULL, bytes)))
        wait_end(call, bytes);
}

QUICK void wait_end_open_quickly(const struct wait_call *call, int file, int folder,
                                 const char *path)
{
    struct quick_table *table = quick_table_with(call);

    if (USUALLY(table) && USUALLY((unsigned)file < LOW_DESCRIPTORS) && USUALLY(path)) {
        struct opened opened = table->slot->opened;

        if (USUALLY(names_key(NULL, path) == opened.key) &&
            USUALLY(quick_end(table, opened.row, 0))) {
            atomic_store_explicit(&low_descriptors[file], (uintptr_t)opened.file,
                                  memory_order_release);
            return;
        }
    }
    wait_end_open(call, file, folder, path);
}

/* As wait_forget_files. A child of fork would copy the page for a needless store. */
QUICK void wait_forget_file(int file)
{
    if (!USUALLY((unsigned)file < LOW_DESCRIPTORS))
        wait_forget_files((unsigned)file, (unsigned)file);
    else if (USUALLY(atomic_load_explicit(&low_descriptors[file], memory_order_relaxed)))
        atomic_store_explicit(&low_descriptors[file], 0, memory_order_relaxed);
}

#endif
