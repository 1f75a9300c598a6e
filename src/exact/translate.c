#include "exact/translate.h"

#include "exact/blocks.h"
#include "exact/body_x86_64.h"
#include "exact/branches_x86_64.h"
#include "exact/engine.h"
#include "exact/glue.h"

#include <string.h>

/* The blocks that follow one are copied with it, so that the layout stays the compiler's, and a
 * jump or call costs no jump. This many at most, since they may never run. */
enum { RUN_MOST = 12, JUMPS_FOLLOWED_MOST = 1 };

static struct scan scan;

static void add_counter(const struct block *block, const struct step *repeated)
{
    struct exact_counter *counter = &engine.counters[engine.counter_count];
    struct instruction_weight weight;

    if (repeated) {
        isa_weigh(block->bytes + repeated->offset, repeated->size, &weight);
        *counter = (struct exact_counter){.bytes = block->bytes + repeated->offset,
                                          .identity = block->identity + repeated->offset,
                                          .size = repeated->size,
                                          .is_repeats = true,
                                          .weights = weight.each};
    } else {
        *counter = (struct exact_counter){.bytes = block->bytes,
                                          .identity = block->identity,
                                          .size = block->size,
                                          .is_fall_through = block->start.key & KEY_FALL_THROUGH,
                                          .weights = scan.weights};
        counter->weights.of[COUNT_TAKEN_BRANCHES] -= counter->is_fall_through;
    }
    engine.counter_count++;
}

static bool describe_block(struct block *block, const struct origin *origin)
{
    const struct step *last = &scan.steps[scan.count - 1];
    unsigned muted = block->start.key & KEY_MUTED;
    uint8_t *bytes = engine_allocate(scan.size);

    if (!bytes || engine.counter_count + scan.count >= COUNTERS_MOST)
        return false;
    block->bytes = memcpy(bytes, scan.bytes, scan.size);
    block->size = (uint16_t)scan.size;
    block->checks_bytes = origin->is_writable;
    block->is_in_sequence = scan.sequence;
    block->precedes_trap = scan.trouble == EXACT_BREAKPOINT;
    block->identity = engine.observer ? engine.observer->identify(scan.address) : 0;
    block->taken = (struct target){last->address, muted};
    block->next = (struct target){scan.address + scan.size, muted};
    if (last->flow == FLOW_JUMP || last->flow == FLOW_CALL)
        block->next = block->taken;
    else if (last->flow == FLOW_CONDITIONAL || last->flow == FLOW_LOOP)
        block->next.key |= KEY_FALL_THROUGH;

    if (origin->kind == ORIGIN_SONDE || (block->start.key & (KEY_MUTED | KEY_FORCED)))
        return true;
    block->counter = engine.counter_count;
    add_counter(block, NULL);
    for (const struct step *step = scan.steps; step <= last; step++)
        if (step->repeat)
            add_counter(block, step);
    return true;
}

static bool is_whole_loop(const struct block *block)
{
    return scan.steps[scan.count - 1].flow == FLOW_CONDITIONAL && block->counter != NO_COUNTER &&
           block->taken.address == block->start.address && block->start.key == 0 &&
           !block->checks_bytes && !engine.is_traced;
}

/* Returns whether the block still needs a way to its `next`. */
static bool copy_block(struct assembler *a, enum origin_kind origin)
{
    if (engine.is_traced) /* so that a breakpoint can end it while threads are running it */
        emit_padding(a, JUMP_BYTES);
    if (a->block->checks_bytes)
        body_check_bytes(a, &scan);
    uint8_t *top = is_whole_loop(a->block) ? body_enter_loop(a, &scan) : NULL;
    body_copy(a, &scan);
    if (!top)
        return branches_end_block(a, &scan, origin);
    emit_jump(a, branches_condition(&scan), top);
    a->now.flags |= POINT_AT_NEXT;
    body_leave_loop(a);
    return true;
}

static bool shares_mark(const struct block *before, const struct block *block)
{
    return !engine.observer && block->counter != NO_COUNTER && !block->checks_bytes &&
           before->counter / COUNTERS_A_GROUP == block->counter / COUNTERS_A_GROUP;
}

/* Copies the block that was scanned. Its jump to `next`, if it has one, is left in `last_jump`. */
static struct block *make_block(struct region *region, struct target target, uint8_t **last_jump,
                                const struct block *before)
{
    const struct origin *origin = origin_of(target.address);
    struct assembler a;

    *last_jump = NULL;
    if (!assembler_open(&a, region, target) || !describe_block(a.block, origin))
        return NULL;
    a.block->is_marked = before && shares_mark(before, a.block);
    a.block->is_private = a.block->is_marked || blocks_find(target);
    if (target.address == (uintptr_t)glue_escape) {
        emit_far_jump(&a, (const void *)target.address);
    } else if (copy_block(&a, origin->kind)) {
        *last_jump = a.at;
        branches_jump(&a, ALWAYS, a.block->next);
    }
    if (!assembler_close(&a))
        return NULL;
    blocks_add(a.block);
    return a.block;
}

/* Copies `next` over the jump that leads to it, which no thread can have reached yet. */
static struct block *make_in_place_of(uint8_t **jump, struct region *region, struct target next,
                                      const struct block *before)
{
    uint8_t *place = *jump, *end = region->free;
    uint8_t kept[LONGEST_INSTRUCTION];

    memcpy(kept, place, (size_t)(end - place));
    region->free = place;
    struct block *block = make_block(region, blocks_normal(next), jump, before);
    if (!block) {
        memcpy(place, kept, (size_t)(end - place));
        region->free = end;
    }
    return block;
}

/* Jumps in sonde's own code may lead to the glue, which blocks_normal replaces. */
static bool may_follow_jump(const struct block *block)
{
    return block->counter != NO_COUNTER && block->next.address == block->taken.address;
}

/* A thread that had to stop for the translator there would have to start the sequence again. */
static bool is_followed_in_sequence(const struct block *block)
{
    return block->next.address == block->start.address + block->size &&
           sequence_at(block->next.address);
}

static void continue_run(struct region *region, struct block *block, uint8_t *last_jump)
{
    int jumps = 0;

    for (int length = 1; block && last_jump && cache_has_room(region); length++) {
        bool is_jump = !(block->next.key & KEY_FALL_THROUGH);
        if (!is_followed_in_sequence(block) &&
            (length >= RUN_MOST || block->checks_bytes ||
             (is_jump && (!may_follow_jump(block) || jumps++ == JUMPS_FOLLOWED_MOST))))
            return;
        scan_block(&scan, block->next.address, false);
        block = scan.count ? make_in_place_of(&last_jump, region, block->next, block) : NULL;
    }
}

/* With `jump`, it takes the place of that jump at the end of `region`. */
static struct block *translate_new(struct region *region, struct target target, uint8_t *jump,
                                   enum exact_trouble *trouble)
{
    target = blocks_normal(target);
    scan_block(&scan, target.address, true);
    *trouble = scan.count ? EXACT_NO_MEMORY : scan.trouble;
    if (!scan.count)
        return NULL;
    struct block *block = jump ? make_in_place_of(&jump, region, target, NULL)
                               : make_block(region, target, &jump, NULL);
    continue_run(region, block, jump);
    return block;
}

struct block *translate(struct target target, enum exact_trouble *trouble)
{
    struct block *block = blocks_find(target);

    return block ? block : translate_new(cache_region_near(target.address), target, NULL, trouble);
}

struct block *translate_indirect(struct target target, enum exact_trouble *trouble)
{
    const void **slot = branch_slot(engine.tables->branches, target);
    struct region *region = cache_region_near(target.address);
    struct assembler a;

    *trouble = EXACT_NO_MEMORY;
    if (!assembler_open(&a, region, target))
        return NULL;
    const uint8_t *entry = branches_entry(&a, *slot);
    uint8_t *jump = a.at;
    branches_jump(&a, ALWAYS, target);
    if (!assembler_close(&a))
        return NULL;
    struct block *block = blocks_find(target);
    if (!block || !block->checks_bytes)
        block = translate_new(region, target, jump, trouble);
    __atomic_store_n(slot, entry, __ATOMIC_RELEASE);
    return block;
}

bool translate_init(void)
{
    for (unsigned key = 0; key <= KEY_MUTED; key += KEY_MUTED) {
        struct assembler a;
        if (!assembler_open(&a, cache_region_near((uintptr_t)&scan), (struct target){0, key}))
            return false;
        branches_miss(&a);
        if (!assembler_close(&a))
            return false;
        for (uintptr_t low_bits = 0; low_bits < BRANCH_SLOTS; low_bits++)
            *branch_slot(engine.tables->branches, (struct target){low_bits, key}) = a.block->code;
    }
    return true;
}
