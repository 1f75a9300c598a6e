/* The call that last took each lock. A word holds the taker and part of the lock's hash, so it is
 * never torn, and a lock whose word another has taken over has no known holder. */
#ifndef SONDE_WAITS_HOLDERS_H
#define SONDE_WAITS_HOLDERS_H

#include "runtime/waits/takers.h"

#include <stdatomic.h>
#include <stdint.h>

enum { HOLDER_INDEX_BITS = 16, HOLDER_SITE_BITS = 48 };

/* The words; NULL until a lock is taken. */
extern void *_Atomic holders EXPORTED(holders);

/* Maps the words if it can, and notes the first holder. */
void holder_note_first(const void *lock, const struct linked_frame *own)
    EXPORTED(holder_note_first);

struct holder_place {
    _Atomic uint64_t *word;
    uint64_t tag;
};

static inline struct holder_place holder_place(_Atomic uint64_t *words, const void *lock)
{
    uint64_t hash = (uintptr_t)lock * 0x9e3779b97f4a7c15ULL;

    return (struct holder_place){&words[hash >> (64 - HOLDER_INDEX_BITS)],
                                 hash << HOLDER_INDEX_BITS >> HOLDER_SITE_BITS << HOLDER_SITE_BITS};
}

/* Mostly the word is right already, and then its cache line stays shared. */
__attribute__((always_inline)) static inline void holder_note(const void *lock,
                                                              const struct linked_frame *own)
{
    void *words = atomic_load_explicit(&holders, memory_order_relaxed);

    if (__builtin_expect(!words, 0)) {
        holder_note_first(lock, own);
        __asm__ volatile(""); /* no tail call: it reads this frame */
        return;
    }
    struct holder_place place = holder_place(words, lock);
    uint64_t known = atomic_load_explicit(place.word, memory_order_acquire);

    if (__builtin_expect(known == (place.tag | own->return_address), 1) ||
        taker_is_chain_to(known ^ place.tag, own))
        return;
    uint64_t word = place.tag | taker_at(own);
    if (known != word)
        atomic_store_explicit(place.word, word, memory_order_release);
}

/* 0 if it is not known. */
static inline uintptr_t holder_of(const void *lock)
{
    void *words = atomic_load_explicit(&holders, memory_order_relaxed);

    if (!words)
        return 0;
    struct holder_place place = holder_place(words, lock);
    uint64_t site = atomic_load_explicit(place.word, memory_order_relaxed) ^ place.tag;

    return site >> HOLDER_SITE_BITS ? 0 : site;
}

#endif
