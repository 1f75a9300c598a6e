#include "exact/blocks.h"

#include "common/base/hash.h"
#include "exact/assemble_x86_64.h"
#include "exact/debugger.h"
#include "exact/engine.h"
#include "exact/executable.h"
#include "exact/glue.h"
#include "exact/native_actions.h"
#include "exact/scan_x86_64.h"
#include "exact/sequences.h"
#include "exact/signals.h"
#include "runtime/core/recording.h"

#include <string.h>

enum { BUCKETS = 1 << 17 };

static struct block *buckets[BUCKETS];

struct target blocks_normal(struct target target)
{
    if (target.address == (uintptr_t)glue_context_if_translated)
        target.address = (uintptr_t)glue_own_context;
    if (signals_action_at(target.address))
        target.address = (uintptr_t)signals_action_at(target.address)->handler;

    enum origin_kind origin = origin_of(target.address)->kind;
    /* A stand-in would pass on sonde's own call as if it were the program's. */
    if (origin == ORIGIN_SONDE && (target.key & KEY_MUTED) && recording.behind_stand_in) {
        target.address = recording.behind_stand_in(target.address);
        origin = origin_of(target.address)->kind;
    }
    if (origin != ORIGIN_SYSTEM)
        target.key &= ~KEY_MUTED;
    if (origin == ORIGIN_SONDE || (target.key & KEY_MUTED))
        target.key &= ~KEY_FALL_THROUGH;
    return target;
}

static struct block **link_to(struct target target)
{
    struct block **link = &buckets[hash_number(target.address) % BUCKETS];

    while (*link && ((*link)->start.address != target.address || (*link)->start.key != target.key))
        link = &(*link)->next_in_bucket;
    return link;
}

/* Code that checks its own bytes needs no list. */
static void join_origin(struct block *block)
{
    struct origin *origin = origin_of(block->start.address);
    uintptr_t low = block->start.address, high = low + block->size;

    if (block->checks_bytes)
        return;
    origin->code_low = origin->blocks && origin->code_low < low ? origin->code_low : low;
    origin->code_high = origin->blocks && origin->code_high > high ? origin->code_high : high;
    block->next_in_origin = origin->blocks;
    origin->blocks = block;
}

static bool has_same_bytes(const struct block *block)
{
    static uint8_t now[PAGE_BYTES + LONGEST_INSTRUCTION + 1];
    size_t size = block->size + block->precedes_trap;

    return size && read_code(now, block->start.address, size) == size &&
           memcmp(now, block->bytes, block->size) == 0 &&
           (!block->precedes_trap || now[block->size] == TRAP_OPCODE);
}

static bool is_unchanged(const struct block *block)
{
    uintptr_t address = block->start.address;

    return has_same_bytes(block) &&
           block->is_in_sequence == sequences_overlap(address, address + block->size) &&
           block->checks_bytes == origin_of(address)->is_writable &&
           (!engine.observer || block->identity == engine.observer->identify(address));
}

struct block *blocks_find(struct target target)
{
    struct block *block = *link_to(blocks_normal(target));

    if (!block || !block->is_dead)
        return block;
    if (!is_unchanged(block))
        return NULL;
    patch_start(block, block->first_bytes);
    block->is_dead = false;
    join_origin(block);
    return block;
}

void blocks_add(struct block *block)
{
    struct block **link = link_to(block->start);
    const struct block *dead = *link;

    join_origin(block);
    if (block->is_private)
        return;
    if (dead) {
        block->next_in_bucket = dead->next_in_bucket;
        if (is_in_reach(block->code, (uintptr_t)dead->dead_stub))
            block->dead_stub = dead->dead_stub;
    }
    *link = block;
}

static void kill_block(struct block *block)
{
    if (!block->dead_stub)
        block->dead_stub =
            cache_stub(cache_region_of((uintptr_t)block->code), STUB_BRANCH, block->start);
    assemble_stub(block->dead_stub);
    memcpy(block->first_bytes, block->code, sizeof block->first_bytes);
    patch_start_with_jump(block, block->dead_stub->code);
    block->is_dead = true;
}

void blocks_kill_if_changed(struct target target)
{
    struct block *block = blocks_find(target);

    if (block && block->checks_bytes && !is_unchanged(block))
        kill_block(block);
}

static void kill_chosen(struct origin *origin,
                        bool (*is_chosen)(const struct block *, const void *), const void *choice)
{
    for (struct block **link = &origin->blocks; *link;) {
        struct block *block = *link;
        if (is_chosen(block, choice)) {
            kill_block(block);
            *link = block->next_in_origin;
        } else {
            link = &block->next_in_origin;
        }
    }
}

static bool reaches_into(const struct block *block, const void *range)
{
    const uintptr_t *ends = range;

    return block->start.address < ends[1] && block->start.address + block->size >= ends[0];
}

/* Other threads may be running the object's other blocks, which are therefore left alone. */
static void kill_between(struct origin *origin, uintptr_t start, uintptr_t end)
{
    kill_chosen(origin, reaches_into, (uintptr_t[]){start, end});
}

void blocks_kill_between(uintptr_t start, uintptr_t end)
{
    kill_between(origin_of(start), start, end);
}

/* A thread that is running the block must not be inside the jump that ends it. */
static bool has_changed(const struct block *block, const void *may_be_running)
{
    bool is_safe = !*(const bool *)may_be_running || block->point_count < 2 ||
                   block->points[1].offset >= JUMP_BYTES;

    return is_safe && !has_same_bytes(block);
}

void blocks_kill_patched(uintptr_t address)
{
    kill_chosen(origin_of(address), has_changed, &(bool){false});
}

void blocks_kill_changed(bool may_be_running)
{
    for (struct origin *origin = origin_list(); origin; origin = origin->next)
        kill_chosen(origin, has_changed, &may_be_running);
}

void blocks_on_change(uintptr_t start, size_t size, enum memory_change change)
{
    uintptr_t end = start + size;

    executable_forget(start, end);
    if (change == MEMORY_GONE)
        sequences_forget(start, end);
    if (change == MEMORY_WRITABLE_CODE)
        origin_of(start)->is_writable = true;
    for (struct origin *origin = origin_list(); origin; origin = origin->next) {
        if (!origin->is_loaded || start >= origin->high || end <= origin->low)
            continue;
        if (origin->blocks && start < origin->code_high && end > origin->code_low)
            kill_between(origin, start, end);
        if (change == MEMORY_GONE && !origin->blocks)
            origin->is_loaded = false;
    }
}

void blocks_forget_all(void)
{
    memset(buckets, 0, sizeof buckets);
    executable_forget(0, UINTPTR_MAX);
    origin_forget_all();
    cache_forget_all();
}
