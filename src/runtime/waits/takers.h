/* Who took a lock. Unoptimised C++ takes one through several thin functions of its library, so a
 * taker is either the call's site or the number of a short chain of calls. */
#ifndef SONDE_WAITS_TAKERS_H
#define SONDE_WAITS_TAKERS_H

#include "common/stream/wait_record.h"
#include "runtime/core/linked_frame.h"
#include "runtime/export.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum { TAKER_CHAIN_BIT = 47, TAKER_CHAINS = 1 << 13 };

/* Its calls, innermost first, and how far above the stand-in's frame each one's frame lies. */
struct taker_chain {
    uintptr_t calls[RAW_HOLDER_DEPTH];
    uint32_t heights[RAW_HOLDER_DEPTH];
    uint32_t depth;
};

/* Mapped before the first chain gets its number. */
extern void *_Atomic taker_chains EXPORTED(taker_chains);

static inline struct taker_chain *taker_chain_numbered(uintptr_t number)
{
    return (struct taker_chain *)atomic_load_explicit(&taker_chains, memory_order_relaxed) + number;
}

/* Whether `taker` is the chain that leads to `own`. Unlike a walk's, its loads need not wait for
 * one another; and each frame is read only once the one below has pointed to it. */
static inline bool taker_is_chain_to(uintptr_t taker, const struct linked_frame *own)
{
    uintptr_t number = taker - (1ULL << TAKER_CHAIN_BIT);

    if (number >= TAKER_CHAINS)
        return false;
    const struct taker_chain *chain = taker_chain_numbered(number);
    const struct linked_frame *frame = own;
    size_t depth = chain->depth;

    if (chain->calls[0] != own->return_address)
        return false;
#pragma GCC unroll 8
    for (size_t i = 1; i < RAW_HOLDER_DEPTH; i++) {
        if (i == depth)
            return i > 1; /* a chain of one call was cut short */
        if ((uintptr_t)frame->caller - (uintptr_t)own != chain->heights[i])
            return false;
        frame = (const struct linked_frame *)((const char *)own + chain->heights[i]);
        if (frame->return_address != chain->calls[i])
            return false;
    }
    return true;
}

/* `own` is the stand-in's frame. Gives 48 bits, and 0 for an unknown taker.
 * Keeps errno, and may be called in a signal handler. */
uintptr_t taker_at(const struct linked_frame *own) EXPORTED(taker_at);

/* Its return address at `depth`, which counts from the innermost; 0 past the last. */
uintptr_t taker_call(uintptr_t taker, size_t depth);

#endif
