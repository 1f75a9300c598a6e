/* A thread's totals: a row for each call, stack, lock or file, and holder. The caller holds the
 * thread's call track. */
#ifndef SONDE_WAITS_ROWS_H
#define SONDE_WAITS_ROWS_H

#include "runtime/core/thread.h"
#include "runtime/waits/waits.h"

enum { FILE_GENERATIONS = 4096 };

/* One changes whenever a descriptor that maps to it is closed. */
extern _Atomic uint32_t file_generations[FILE_GENERATIONS] __attribute__((visibility("hidden")));

static inline uint32_t generation_of(uintptr_t file)
{
    return atomic_load_explicit(&file_generations[file % FILE_GENERATIONS], memory_order_relaxed);
}

static inline uint64_t key_with(uint64_t key, uint64_t value)
{
    key = (key ^ value) * 0x9e3779b97f4a7c15ULL;
    return (key ^ key >> 32) | 1ULL << 63;
}

static inline uint64_t site_key_of(const struct wait_call *call)
{
    return key_with(key_with(call->site, (uintptr_t)call->name << 16), call->object);
}

/* The key's slot, or the free one where it would go. It is good until a row or site is added. */
static inline struct wait_slot *rows_find(const struct thread_waits *waits, uint64_t key)
{
    uint64_t index = key;

    while (waits->slots[index & waits->slot_mask].key &&
           waits->slots[index & waits->slot_mask].key != key)
        index++;
    return &waits->slots[index & waits->slot_mask];
}

/* Each returns NULL if there is no room. */
/* The slot of the call's site and descriptor, with the row for calls that are not walked. */
struct wait_slot *rows_for_site(struct thread *thread, const struct wait_call *call);
/* The row for the caller's stack. */
struct raw_wait *rows_for_stack(struct thread *thread, const struct wait_call *call,
                                const char *file);

void rows_start(struct thread_waits *waits);
void rows_free(struct thread_waits *waits);

#endif
