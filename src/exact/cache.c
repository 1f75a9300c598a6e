#include "exact/cache.h"

#include "common/base/syscall.h"
#include "exact/assemble_x86_64.h"
#include "exact/engine.h"

enum {
    REGION_BYTES = 16 << 20,
    BLOCK_MOST_BYTES = 512 << 10,
    NEAR_BYTES = 1 << 30,
    BLOCKS_MOST = REGION_BYTES / sizeof(struct stub),
};

_Static_assert(sizeof(struct stub) == 64, "an address among the stubs is rounded down to one");

static struct region *_Atomic regions;

/* Each block keeps room for the stub that it needs if it dies. */
bool cache_has_room(const struct region *region)
{
    return (size_t)((uint8_t *)region->stubs - region->free) >
           BLOCK_MOST_BYTES + region->block_count * sizeof(struct stub);
}

static uint8_t *map_code(uintptr_t place, size_t size)
{
    return mapped_or_null(SYSCALL(
        mmap, place, size, PROT_READ | PROT_WRITE | PROT_EXEC,
        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (place ? MAP_FIXED_NOREPLACE : 0), -1, 0));
}

/* Looks below the code, since a heap or the stack may grow above it. A program at a fixed low
 * address has no room there, and gets a place as far above as will do. */
uint8_t *cache_map_near(uintptr_t near, size_t size)
{
    uintptr_t top = near < NEAR_BYTES ? near + NEAR_BYTES : near;
    uint8_t *start = NULL;

    top -= top % REGION_BYTES;
    for (uintptr_t step = 1; !start && step < NEAR_BYTES / REGION_BYTES; step++)
        start = map_code(top - step * REGION_BYTES, size);
    return start;
}

static struct region *add_region(uint8_t *start, uintptr_t near)
{
    struct region *region = start ? engine_allocate(sizeof *region) : NULL;

    if (!region || !(region->blocks = map_pages(BLOCKS_MOST * sizeof(struct block *))))
        return NULL;
    region->made_for = near;
    region->start = region->free = start;
    region->end = start + REGION_BYTES;
    region->stubs = (struct stub *)region->end;
    region->next = regions;
    regions = region;
    return region;
}

static bool is_near(uintptr_t a, uintptr_t b, uintptr_t most)
{
    return (a > b ? a - b : b - a) <= most;
}

struct region *cache_region_near(uintptr_t near)
{
    for (struct region *region = regions; region; region = region->next)
        if (cache_has_room(region) && (is_near((uintptr_t)region->start, near, NEAR_BYTES) ||
                                       is_near(region->made_for, near, NEAR_BYTES / 4)))
            return region;
    uint8_t *start = cache_map_near(near, REGION_BYTES);
    return add_region(start ? start : map_code(0, REGION_BYTES), near);
}

struct stub *cache_stub(struct region *region, enum stub_kind kind, struct target target)
{
    struct stub *stub = --region->stubs;

    stub->kind = (uint8_t)kind;
    stub->key = (uint8_t)target.key;
    stub->address = target.address;
    assemble_stub(stub);
    return stub;
}

void *cache_data(struct region *region)
{
    return --region->stubs;
}

const uint64_t *cache_literal(struct region *region, uint64_t value)
{
    if (!region->literals_left) {
        region->literals = cache_data(region);
        region->literals_left = sizeof(struct stub) / sizeof value;
    }
    region->literals_left--;
    *region->literals = value;
    return region->literals++;
}

/* A displacement never crosses a cache line, so other threads see the old one or the new. */
void cache_link(struct stub *stub, const uint8_t *code)
{
    stub->link = code;
    if (stub->branch && is_in_reach(stub->branch, (uintptr_t)code))
        assemble_displacement(stub->branch, code);
}

void cache_add_block(struct region *region, struct block *block, uint8_t *end)
{
    region->free = end;
    region->blocks[region->block_count] = block;
    region->block_count++;
}

void cache_forget_all(void)
{
    regions = NULL;
}

struct region *cache_region_of(uintptr_t address)
{
    struct region *region = regions;

    while (region && (address < (uintptr_t)region->start || address >= (uintptr_t)region->end))
        region = region->next;
    return region;
}

struct stub *cache_stub_at(uintptr_t address)
{
    return (struct stub *)(address - address % sizeof(struct stub));
}

struct block *cache_block_at(const struct region *region, uintptr_t address)
{
    uint32_t low = 0, high = region->block_count;

    if (address >= (uintptr_t)region->stubs)
        return NULL;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if ((uintptr_t)region->blocks[middle]->code <= address)
            low = middle;
        else
            high = middle;
    }
    return region->blocks[low];
}
