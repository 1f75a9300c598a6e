/* A cache from one word to another, shared by threads and signal handlers with no lock.
 * An entry holds the value and a check made of key and value. Two writers, or a writer and a
 * reader, may interleave; the halves then do not fit each other, and the entry reads as absent. */
#ifndef SONDE_UNWIND_PAIR_CACHE_H
#define SONDE_UNWIND_PAIR_CACHE_H

#include "common/base/hash.h"

#include <stdatomic.h>
#include <stdbool.h>

enum { PAIR_WAYS = 4 };

/* One cache line, newest entry first. A cache is a zeroed array of 2^bits sets. */
struct pair_set {
    _Alignas(64) struct {
        _Atomic uint64_t check, value;
    } way[PAIR_WAYS];
};

static inline struct pair_set *pair_set_of(struct pair_set *sets, unsigned bits, uint64_t key)
{
    return &sets[key * 0x9e3779b97f4a7c15ULL >> (64 - bits)];
}

/* No key may be 0. */
static inline bool pair_get(struct pair_set *set, uint64_t key, uint64_t *value)
{
    for (unsigned i = 0; i < PAIR_WAYS; i++) {
        uint64_t check = atomic_load_explicit(&set->way[i].check, memory_order_relaxed);

        *value = atomic_load_explicit(&set->way[i].value, memory_order_acquire);
        if (__builtin_expect((check ^ hash_number(*value)) == key, 1))
            return true;
    }
    return false;
}

static inline void pair_put(struct pair_set *set, uint64_t key, uint64_t value)
{
    uint64_t check = key ^ hash_number(value);

    for (unsigned i = 0; i < PAIR_WAYS; i++) {
        check = atomic_exchange_explicit(&set->way[i].check, check, memory_order_relaxed);
        value = atomic_exchange_explicit(&set->way[i].value, value, memory_order_acq_rel);
        if (check == 0)
            break;
    }
}

#endif
