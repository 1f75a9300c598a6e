#include "exact/recover.h"

#include "exact/cache.h"
#include "exact/dispatch.h"
#include "exact/engine.h"
#include "exact/glue.h"
#include "exact/lanes_x86_64.h"
#include "exact/sequences.h"
#include "exact/translate.h"

enum { OVERFLOW_FLAG = 1 << 11, SAHF_FLAGS = 0xd5 };

/* Where a thread stands, as the counts see it. */
struct place {
    struct target at;
    bool is_paid_ahead; /* the counts include the rest of the block from here */
    const struct block *block;
    struct point point;
    int64_t held_counter;
};

greg_t *interrupted_register(ucontext_t *interrupted, enum reg reg)
{
    static const int indexes[REGISTERS] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                           REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                           REG_R12, REG_R13, REG_R14, REG_R15};

    return &interrupted->uc_mcontext.gregs[indexes[reg]];
}

static uintptr_t pc_of(const ucontext_t *interrupted)
{
    return (uintptr_t)interrupted->uc_mcontext.gregs[REG_RIP];
}

bool recover_is_translated(const ucontext_t *interrupted)
{
    uintptr_t pc = pc_of(interrupted);

    return (pc >= (uintptr_t)glue_leave_cache && pc < (uintptr_t)glue_end) || cache_region_of(pc);
}

static struct place place_at_stub(const struct stub *stub, const struct context *context)
{
    return (struct place){
        .at = {stub->kind == STUB_INDIRECT ? context->pc : stub->address, stub->key},
        .is_paid_ahead =
            stub->kind == STUB_SYSTEM_CALL || stub->kind == STUB_ABORT || (stub->key & KEY_FORCED)};
}

static struct place leave_glue(ucontext_t *interrupted, const struct context *context)
{
    uintptr_t pc = pc_of(interrupted);

    for (enum reg reg = 0; pc >= (uintptr_t)glue_saved && reg < REGISTERS; reg++)
        *interrupted_register(interrupted, reg) = (greg_t)context->registers[reg];
    if (pc < (uintptr_t)glue_restoring)
        return place_at_stub(context->stub, context);
    return (struct place){.at = {context->pc, context->key},
                          .is_paid_ahead = context->key & KEY_FORCED};
}

static struct point point_at(const struct block *block, uintptr_t pc)
{
    const struct point *point = block->points;

    while (point + 1 < block->points + block->point_count &&
           point[1].offset <= pc - (uintptr_t)block->code)
        point++;
    return *point;
}

static struct target target_at(const struct place *place, ucontext_t *interrupted,
                               const struct context *context)
{
    const struct block *block = place->block;
    unsigned flags = place->point.flags, muted = block->start.key & KEY_MUTED;

    if (flags & POINT_AT_NEXT)
        return block->next;
    if (flags & POINT_AT_TAKEN)
        return block->taken;
    if (flags & POINT_AT_RDX)
        return (struct target){(uintptr_t)*interrupted_register(interrupted, RDX), muted};
    if (flags & POINT_AT_SAVED_PC)
        return (struct target){context->pc, muted};
    return (struct target){block->start.address + place->point.source, muted};
}

static struct place leave_block(ucontext_t *interrupted, const struct context *context,
                                const struct block *block)
{
    struct place place = {.block = block, .point = point_at(block, pc_of(interrupted))};
    greg_t *flags = &interrupted->uc_mcontext.gregs[REG_EFL];
    greg_t ax = *interrupted_register(interrupted, RAX);

    place.at = target_at(&place, interrupted, context);
    place.is_paid_ahead =
        !(place.point.flags & (POINT_AT_NEXT | POINT_AT_TAKEN | POINT_AT_RDX | POINT_AT_SAVED_PC));
    place.held_counter = *interrupted_register(interrupted, block->loop_register);
    if (place.point.flags & POINT_FLAGS_IN_AX)
        *flags = (*flags & ~(OVERFLOW_FLAG | SAHF_FLAGS)) | (ax >> 8 & SAHF_FLAGS) |
                 (ax & 1 ? OVERFLOW_FLAG : 0);
    for (enum reg reg = 0; reg < REGISTERS; reg++)
        if (place.point.spilled & REGISTER_BIT(reg))
            *interrupted_register(interrupted, reg) = (greg_t)context->spilled[reg];
    return place;
}

static struct place leave(ucontext_t *interrupted, const struct context *context)
{
    uintptr_t pc = pc_of(interrupted);
    const struct region *region = cache_region_of(pc);
    const struct block *block = region ? cache_block_at(region, pc) : NULL;
    struct place place = block    ? leave_block(interrupted, context, block)
                         : region ? place_at_stub(cache_stub_at(pc), context)
                                  : leave_glue(interrupted, context);

    interrupted->uc_mcontext.gregs[REG_RIP] = (greg_t)place.at.address;
    return place;
}

uintptr_t recover_address(uintptr_t pc)
{
    const struct region *region = cache_region_of(pc);
    const struct block *block = region ? cache_block_at(region, pc) : NULL;

    if (!region)
        return pc;
    uintptr_t address = block ? block->start.address : cache_stub_at(pc)->address;
    if (block && point_at(block, pc).source < block->size)
        address += point_at(block, pc).source;
    return address ? address : (uintptr_t)glue_leave_cache;
}

void recover_registers(ucontext_t *interrupted, struct context *context)
{
    struct place place = leave(interrupted, context);

    if (place.point.flags & POINT_COUNTER_HELD)
        context->counters[place.block->counter] = place.held_counter;
}

/* Afterwards the block counts as having run once more, whole. */
static void settle_block(struct context *context, const struct place *place,
                         ucontext_t *interrupted)
{
    uint32_t counter = place->block->counter, repeats = counter + place->point.repeats;
    unsigned flags = place->point.flags;

    if (flags & POINT_COUNTER_HELD)
        context->counters[counter] = place->held_counter;
    context_add(context, counter, flags & POINT_COUNTED ? 0 : 1);
    if (flags & POINT_MASK_COUNTED)
        context_add(context, repeats, -lanes_left(interrupted, &engine.counters[repeats]));
    else if (flags & POINT_STRING_OPEN)
        context_add(context, repeats, -*interrupted_register(interrupted, RCX));
    else
        context_add(context, repeats, 0); /* marks it as changed */
}

void recover_add_runs(struct context *context, struct target target, int64_t runs)
{
    enum exact_trouble trouble;
    const struct block *block = translate(target, &trouble);

    if (!block && trouble == EXACT_NO_MEMORY)
        dispatch_trouble(context, target.address, trouble);
    if (block && block->counter != NO_COUNTER)
        context_add(context, block->counter, runs);
}

struct target recover_and_settle(ucontext_t *interrupted, struct context *context)
{
    struct place place = leave(interrupted, context);

    if (place.block && place.block->counter != NO_COUNTER)
        settle_block(context, &place, interrupted);
    /* Only the block past a branch records that it was not taken. */
    if (place.at.key & KEY_FALL_THROUGH)
        recover_add_runs(context, place.at, 1);
    if (place.is_paid_ahead || (place.at.key & KEY_FALL_THROUGH))
        recover_add_runs(context, (struct target){place.at.address, place.at.key & KEY_MUTED}, -1);

    const struct sequence *sequence = sequence_at(place.at.address);
    if (sequence) { /* a signal aborts it */
        place.at = (struct target){sequence->abort, place.at.key & KEY_MUTED};
        interrupted->uc_mcontext.gregs[REG_RIP] = (greg_t)sequence->abort;
    }
    return place.at;
}
