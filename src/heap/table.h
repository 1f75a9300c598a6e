/* A hash table for all threads, in memory of its own. Keys that are near each other share a shard,
 * so threads that work in their own arenas seldom meet. A zeroed table is empty. */
#ifndef SONDE_HEAP_TABLE_H
#define SONDE_HEAP_TABLE_H

#include "heap/lock.h"

enum { TABLE_SHARD_BITS = 8 };

struct entry {
    uint64_t key; /* never 0 */
    uint64_t number;
    void *item; /* NULL for no entry */
};

struct shard {
    _Alignas(CACHE_LINE_BYTES) struct lock lock;
    unsigned bits;
    size_t count;
    struct entry *entries;
};

struct table {
    unsigned near_bits;   /* keys that differ only in this many low bits are near */
    atomic_bool is_full;  /* it has been refused memory, and asks no more */
    _Atomic size_t bytes; /* of all shards' entries */
    struct shard shards[1 << TABLE_SHARD_BITS];
};

struct entry table_find(struct table *table, uint64_t key);
struct entry table_remove(struct table *table, uint64_t key);
/* Leaves in `entry` the one that it replaced. False if there is no memory. */
bool table_swap(struct table *table, struct entry *entry);
/* Empties it for good, and gives its memory back. */
void table_close(struct table *table);

#endif
