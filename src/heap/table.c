#include "heap/table.h"

#include "heap/room.h"

enum { FIRST_BITS = 7, SMALL_BITS = 12, SMALL_TABLE_BYTES = 1 << 20 };

static size_t spread(uint64_t key, unsigned bits)
{
    key *= 0x9e3779b97f4a7c15ULL;
    return (key ^ key >> 32) * 0xbf58476d1ce4e5b9ULL >> (64 - bits);
}

static struct shard *lock_shard(struct table *table, uint64_t key)
{
    struct shard *shard = &table->shards[spread(key >> table->near_bits, TABLE_SHARD_BITS)];

    lock_take(&shard->lock);
    return shard;
}

static size_t capacity_of(const struct shard *shard)
{
    return shard->entries ? (size_t)1 << shard->bits : 0;
}

/* While that takes little memory, a shard stays sparse, since a probe that goes on costs a
 * mispredicted branch. */
static size_t most_entries(const struct table *table, const struct shard *shard)
{
    bool is_small = shard->bits < SMALL_BITS && table->bytes < SMALL_TABLE_BYTES && !table->is_full;

    return capacity_of(shard) / 8 * (is_small ? 1 : 6);
}

static void drop_entries(struct table *table, struct entry *entries, size_t capacity)
{
    if (entries)
        room_give_back(entries, capacity * sizeof *entries);
    table->bytes -= capacity * sizeof *entries;
}

/* The key's place, or the free one that it would take. */
static size_t place_of(const struct shard *shard, uint64_t key)
{
    size_t place = spread(key, shard->bits), mask = capacity_of(shard) - 1;

    while (shard->entries[place].key && shard->entries[place].key != key)
        place = (place + 1) & mask;
    return place;
}

static bool grow(struct table *table, struct shard *shard)
{
    struct entry *old = shard->entries;
    size_t capacity = capacity_of(shard);
    unsigned bits = old ? shard->bits + 1 : FIRST_BITS;
    struct entry *entries = table->is_full ? NULL : room_take(sizeof *entries << bits);

    if (!entries) {
        table->is_full = true;
        return false;
    }
    table->bytes += sizeof *entries << bits;
    /* A forked child starts a table of its own, and need not hold on to this one. */
    SYSCALL(madvise, entries, sizeof *entries << bits, MADV_WIPEONFORK);
    /* Else each page faults twice: a probe reads it before an entry is written. */
    SYSCALL(madvise, entries, sizeof *entries << bits, MADV_POPULATE_WRITE);
    shard->entries = entries;
    shard->bits = bits;
    for (size_t i = 0; i < capacity; i++)
        if (old[i].key)
            entries[place_of(shard, old[i].key)] = old[i];
    drop_entries(table, old, capacity);
    return true;
}

/* Moves up the entries that had to pass the gap. */
static void close_gap(struct shard *shard, size_t gap)
{
    struct entry *entries = shard->entries;
    size_t mask = capacity_of(shard) - 1;

    for (size_t next = (gap + 1) & mask; entries[next].key; next = (next + 1) & mask) {
        if (((next - spread(entries[next].key, shard->bits)) & mask) >= ((next - gap) & mask)) {
            entries[gap] = entries[next];
            gap = next;
        }
    }
    entries[gap] = (struct entry){0};
    shard->count--;
}

struct entry table_find(struct table *table, uint64_t key)
{
    struct shard *shard = lock_shard(table, key);
    struct entry found = shard->count ? shard->entries[place_of(shard, key)] : (struct entry){0};

    lock_release(&shard->lock);
    return found;
}

struct entry table_remove(struct table *table, uint64_t key)
{
    struct shard *shard = lock_shard(table, key);
    struct entry found = {0};

    if (shard->count) {
        size_t place = place_of(shard, key);

        found = shard->entries[place];
        if (found.key)
            close_gap(shard, place);
    }
    lock_release(&shard->lock);
    return found;
}

bool table_swap(struct table *table, struct entry *entry)
{
    struct shard *shard = lock_shard(table, entry->key);
    bool has_room = shard->count < most_entries(table, shard) || grow(table, shard);

    if (has_room) {
        struct entry *place = &shard->entries[place_of(shard, entry->key)], old = *place;

        *place = *entry;
        *entry = old;
        shard->count += !old.key;
    }
    lock_release(&shard->lock);
    return has_room;
}

void table_close(struct table *table)
{
    table->is_full = true;
    for (struct shard *shard = table->shards; shard < table->shards + (1 << TABLE_SHARD_BITS);
         shard++) {
        lock_take(&shard->lock);
        drop_entries(table, shard->entries, capacity_of(shard));
        shard->entries = NULL;
        shard->count = 0;
        lock_release(&shard->lock);
    }
}
