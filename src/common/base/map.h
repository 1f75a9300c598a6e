/* Hash maps to 32-bit indexes, keyed by a number or by bytes. A zeroed map is empty. */
#ifndef SONDE_BASE_MAP_H
#define SONDE_BASE_MAP_H

#include "common/base/arena.h"

#include <stddef.h>
#include <stdint.h>

/* No index: also the one value that a map cannot hold. */
#define NONE UINT32_MAX

struct map {
    struct map_slot *slots;
    size_t count, capacity;
};

static inline uint64_t map_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* The key's value, or NONE. */
uint32_t map_find(const struct map *map, uint64_t key);
/* The key's value; a new key gets `fresh`. */
uint32_t map_intern(struct map *map, uint64_t key, uint32_t fresh);
void map_set(struct map *map, uint64_t key, uint32_t value);
void map_free(struct map *map);

/* Keeps its own copy of each key. */
struct bytes_map {
    struct map by_hash;
    struct bytes_entry *entries;
    size_t count, capacity;
    struct arena keys;
};

uint32_t bytes_map_find(const struct bytes_map *map, const void *key, size_t size);
uint32_t bytes_map_intern(struct bytes_map *map, const void *key, size_t size, uint32_t fresh);
void bytes_map_free(struct bytes_map *map);

#endif
