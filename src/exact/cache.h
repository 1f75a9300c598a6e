/* Executable memory. Each region fills with blocks from below and with stubs from above. */
#ifndef SONDE_EXACT_CACHE_H
#define SONDE_EXACT_CACHE_H

#include "exact/block.h"

#include <stddef.h>

enum stub_kind {
    STUB_BRANCH,      /* a direct branch to code that may have no copy yet */
    STUB_INDIRECT,    /* one that missed the table; its target is the context's `pc` */
    STUB_SYSTEM_CALL, /* a special one, counted but not yet made */
    STUB_STALE,       /* the target's bytes have changed */
    STUB_ABORT,       /* an instruction of a restartable sequence, counted but not to be run */
};

/* The way out of the cache, to the translator. Its code starts with a jump through `link`. */
struct stub {
    uint8_t code[38];
    uint8_t kind, key;
    uintptr_t address;
    const uint8_t *_Atomic link;
    uint8_t *branch; /* the displacement that leads here, or NULL */
};

struct region {
    struct region *next;
    uintptr_t made_for; /* the code that it was meant to lie near */
    uint8_t *start, *end;
    uint8_t *free;
    struct stub *stubs; /* the lowest */
    uint64_t *literals; /* the next, in a stub's room */
    unsigned literals_left;
    struct block **blocks; /* by address */
    _Atomic uint32_t block_count;
};

/* A region with room for any one block, within a displacement of `near` if that can be had.
 * NULL if there is no memory. */
struct region *cache_region_near(uintptr_t near);

bool cache_has_room(const struct region *region);

/* Executable memory that is no region, within a displacement of `near`; or NULL. */
uint8_t *cache_map_near(uintptr_t near, size_t size);

struct stub *cache_stub(struct region *region, enum stub_kind kind, struct target target);
void *cache_data(struct region *region); /* of a stub's size and alignment */
const uint64_t *cache_literal(struct region *region, uint64_t value);

/* Sends a stub, and its branch if that can reach, to `code` from now on. */
void cache_link(struct stub *stub, const uint8_t *code);

/* Takes the region's free memory up to `end` for the block. */
void cache_add_block(struct region *region, struct block *block, uint8_t *end);

void cache_forget_all(void);

/* These need no lock. The last gives NULL for an address among the stubs. */
struct region *cache_region_of(uintptr_t address);
struct stub *cache_stub_at(uintptr_t address);
struct block *cache_block_at(const struct region *region, uintptr_t address);

static inline bool is_in_reach(const void *from, uintptr_t to)
{
    enum { MARGIN = 512 }; /* for the code that may yet come before the instruction */
    intptr_t distance = (intptr_t)(to - (uintptr_t)from);

    return distance > INT32_MIN + MARGIN && distance < INT32_MAX - MARGIN;
}

#endif
