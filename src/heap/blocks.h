/* Counts the blocks of a process as they come and go. None of these changes errno, and no two may
 * nest in one thread. */
#ifndef SONDE_HEAP_BLOCKS_H
#define SONDE_HEAP_BLOCKS_H

#include "heap/table.h"

/* Nothing is counted before this. `traits` is of enum raw_heap_trait. */
void blocks_start(uint32_t traits);

void blocks_add(void *address, size_t size, const struct call_site *site);

/* Call before the allocator can hand the address out again. A block that is unknown, being from
 * before the start or from the parent of a fork, has no item. */
struct entry blocks_detach(void *address);
/* One of these follows: the block was freed, or it was not after all. */
void blocks_count_free(struct entry block);
void blocks_attach(struct entry block);

/* For when the allocator finds no room for `wanted` bytes. If the table of blocks is what keeps
 * them over a limit, it is given up, counting stops, and the result is true. */
bool blocks_give_way(size_t wanted);

#endif
