#include "common/base/map.h"

#include "common/base/alloc.h"
#include "common/base/hash.h"
#include "common/base/vec.h"

#include <string.h>

struct map_slot {
    uint64_t key;
    uint32_t successor; /* the value plus one, so that a zeroed slot reads as NONE */
} __attribute__((packed, aligned(4)));

static struct map_slot *slot_for(const struct map *map, uint64_t key)
{
    size_t mask = map->capacity - 1;
    size_t at = hash_number(key) & mask;

    while (map->slots[at].successor && map->slots[at].key != key)
        at = (at + 1) & mask;
    return &map->slots[at];
}

static void grow(struct map *map)
{
    struct map old = *map;

    map->capacity = old.capacity ? old.capacity * 2 : 16;
    map->slots = alloc_array(map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].successor)
            *slot_for(map, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

uint32_t map_find(const struct map *map, uint64_t key)
{
    return map->capacity ? slot_for(map, key)->successor - 1 : NONE;
}

uint32_t map_intern(struct map *map, uint64_t key, uint32_t fresh)
{
    if (map->count * 4 >= map->capacity * 3)
        grow(map);
    struct map_slot *slot = slot_for(map, key);
    if (!slot->successor) {
        *slot = (struct map_slot){key, fresh + 1};
        map->count++;
    }
    return slot->successor - 1;
}

void map_set(struct map *map, uint64_t key, uint32_t value)
{
    if (map_intern(map, key, value) != value)
        slot_for(map, key)->successor = value + 1;
}

void map_free(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}

struct bytes_entry {
    const void *key;
    size_t size;
    uint32_t value;
};

/* The key's entry, or NULL with `*hash` free for it. Keys that collide take the next hash. */
static const struct bytes_entry *entry_for(const struct bytes_map *map, const void *key,
                                           size_t size, uint64_t *hash)
{
    for (*hash = hash_bytes(key, size);; ++*hash) {
        uint32_t index = map_find(&map->by_hash, *hash);
        if (index == NONE)
            return NULL;
        const struct bytes_entry *entry = &map->entries[index];
        if (entry->size == size && (size == 0 || memcmp(entry->key, key, size) == 0))
            return entry;
    }
}

uint32_t bytes_map_find(const struct bytes_map *map, const void *key, size_t size)
{
    uint64_t hash;
    const struct bytes_entry *entry = entry_for(map, key, size, &hash);

    return entry ? entry->value : NONE;
}

uint32_t bytes_map_intern(struct bytes_map *map, const void *key, size_t size, uint32_t fresh)
{
    uint64_t hash;
    const struct bytes_entry *entry = entry_for(map, key, size, &hash);

    if (entry)
        return entry->value;
    map->entries = vec_grow(map->entries, &map->capacity, map->count + 1, sizeof *map->entries);
    map->entries[map->count] = (struct bytes_entry){arena_copy(&map->keys, key, size), size, fresh};
    map_set(&map->by_hash, hash, (uint32_t)map->count++);
    return fresh;
}

void bytes_map_free(struct bytes_map *map)
{
    map_free(&map->by_hash);
    free(map->entries);
    arena_free(&map->keys);
    *map = (struct bytes_map){0};
}
