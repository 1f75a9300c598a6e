#include "mpi/wrappers/table.h"

#include "common/base/syscall.h"

#include <stdbool.h>
#include <string.h>

enum { FIRST_CAPACITY = 64 };

static size_t slot_size(const struct table *table)
{
    return sizeof(struct table_key) + table->value_size;
}

static struct table_key *slot_at(const struct table *table, size_t index)
{
    return (void *)(table->slots + (index & (table->capacity - 1)) * slot_size(table));
}

static size_t home_of(struct table_key key)
{
    return (key.first + (key.second << 20)) * 0x9e3779b97f4a7c15ULL >> 36;
}

/* The key's slot, or the empty one where it belongs. */
static struct table_key *probe(const struct table *table, struct table_key key)
{
    for (size_t index = home_of(key);; index++) {
        struct table_key *slot = slot_at(table, index);
        if (!slot->first || (slot->first == key.first && slot->second == key.second))
            return slot;
    }
}

void *table_find(const struct table *table, struct table_key key)
{
    struct table_key *slot = table->count ? probe(table, key) : NULL;

    return slot && slot->first ? slot + 1 : NULL;
}

static bool grow(struct table *table)
{
    struct table grown = *table;

    grown.capacity = table->capacity ? 2 * table->capacity : FIRST_CAPACITY;
    grown.slots = map_pages(grown.capacity * slot_size(table));
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < table->capacity; i++)
        if (slot_at(table, i)->first)
            memcpy(probe(&grown, *slot_at(table, i)), slot_at(table, i), slot_size(table));
    table_clear(table);
    *table = grown;
    return true;
}

void *table_put(struct table *table, struct table_key key)
{
    if (2 * table->count >= table->capacity && !grow(table))
        return table_find(table, key);
    struct table_key *slot = probe(table, key);
    if (!slot->first) {
        *slot = key;
        memset(slot + 1, 0, table->value_size);
        table->count++;
    }
    return slot + 1;
}

/* Later slots move up into the hole, unless that would put them before their home. */
void table_remove(struct table *table, void *value)
{
    size_t mask = table->capacity - 1;
    size_t hole = (size_t)((char *)value - table->slots) / slot_size(table);

    for (size_t i = hole + 1; slot_at(table, i)->first; i++) {
        if (((i - home_of(*slot_at(table, i))) & mask) >= i - hole) {
            memcpy(slot_at(table, hole), slot_at(table, i), slot_size(table));
            hole = i;
        }
    }
    slot_at(table, hole)->first = 0;
    table->count--;
}

void table_clear(struct table *table)
{
    if (table->slots)
        SYSCALL(munmap, table->slots, table->capacity * slot_size(table));
    *table = (struct table){.value_size = table->value_size};
}
