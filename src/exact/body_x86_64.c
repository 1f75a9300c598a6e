#include "exact/body_x86_64.h"

#include "exact/engine.h"
#include "exact/guard_x86_64.h"
#include "exact/native_actions.h"

#include <string.h>

enum { GS = 0x65, LOOP_ALIGNMENT = 64 };

static uint32_t counter_field(uint32_t counter)
{
    return FIELD(counters) + counter * (uint32_t)sizeof(int64_t);
}

static void mark_changed(struct assembler *a, uint32_t counter)
{
    uint32_t field = FIELD(changed) + counter / COUNTERS_A_GROUP;

    if (!engine.observer && counter >= COUNTERS_UNMARKED &&
        !(a->block->is_marked && counter == a->block->counter))
        EMIT(a, GS, 0xc6, 0x04, 0x25, LE32(field), 1); /* movb $1 */
}

static void count_by_increment(struct assembler *a)
{
    uint32_t field = counter_field(a->block->counter);

    EMIT(a, GS, 0x48, 0xff, 0x04, 0x25, LE32(field)); /* incq */
    a->now.flags |= POINT_COUNTED;
}

static void count_in_register(struct assembler *a, enum reg reg)
{
    emit_context(a, LOAD, reg, counter_field(a->block->counter));
    emit_add_one(a, reg);
    emit_context(a, STORE, reg, counter_field(a->block->counter));
    a->now.flags |= POINT_COUNTED;
}

/* Before `step`, or at the block's end for NULL. */
static void count_run(struct assembler *a, const struct step *step)
{
    if (step && step->kills_flags) {
        count_by_increment(a);
    } else if (step) {
        count_in_register(a, step->dead_register);
    } else {
        emit_spill(a, RAX);
        count_in_register(a, RAX);
        emit_unspill(a, RAX);
    }
    mark_changed(a, a->block->counter);
}

/* The step before which counting is cheapest, or NULL. */
static const struct step *place_to_count(const struct scan *scan)
{
    const struct step *second_best = NULL;

    if (scan->sequence) /* its instruction may not get to overwrite anything */
        return NULL;
    for (const struct step *step = scan->steps; step < scan->steps + scan->count; step++) {
        if (step->kills_flags)
            return step;
        if (!second_best && step->dead_register != REGISTERS)
            second_best = step;
    }
    return second_best;
}

/* Leaves a bit for each lane in %rcx. */
static void read_mask(struct assembler *a, const struct step *step)
{
    uint8_t from = 0xc8 | (step->mask_register & 7), is_high = step->mask_register >> 3;
    uint8_t vex = is_high ? 0xc1 : 0xe1;

    if (step->repeat == REPEAT_SIGNS_64)
        EMIT(a, 0xc4, vex, step->lanes > 2 ? 0x7d : 0x79, 0x50, from); /* vmovmskpd */
    else if (step->repeat == REPEAT_SIGNS_32)
        EMIT(a, 0xc4, vex, step->lanes > 4 ? 0x7c : 0x78, 0x50, from); /* vmovmskps */
    else if (step->repeat == REPEAT_SIGNS_8 && step->lanes > 8)
        EMIT(a, 0x66, 0x40 | is_high, 0x0f, 0xd7, from); /* pmovmskb %xmm */
    else if (step->repeat == REPEAT_SIGNS_8)
        EMIT(a, 0x0f, 0xd7, from); /* pmovmskb %mm */
    else if (step->lanes > 16)
        EMIT(a, 0xc4, 0xe1, 0xfb, 0x93, from); /* kmovq */
    else
        EMIT(a, 0xc5, 0xf8, 0x93, from); /* kmovw */
}

static void count_mask(struct assembler *a, const struct step *step, uint32_t counter)
{
    emit_save_flags(a);
    emit_spill(a, RCX);
    read_mask(a, step);
    EMIT(a, 0x48, 0xc1, 0xe1, 64 - step->lanes); /* shl, to drop the bits past its lanes */
    EMIT(a, 0xf3, 0x48, 0x0f, 0xb8, 0xc9);       /* popcnt %rcx, %rcx */
    emit_context(a, ADD_TO, RCX, counter_field(counter));
    a->now.flags |= POINT_MASK_COUNTED;
    emit_unspill(a, RCX);
    emit_restore_flags(a);
}

/* A string instruction's steps are %rcx before it, less %rcx after. */
static void count_string(struct assembler *a, enum context_operation operation, uint32_t counter)
{
    emit_save_flags(a);
    emit_context(a, operation, RCX, counter_field(counter));
    a->now.flags ^= POINT_STRING_OPEN;
    emit_restore_flags(a);
}

/* For an operand that is out of reach, a spare register stands in for %rip. */
static enum reg rebase(struct assembler *a, const struct step *step, uint8_t *copy, uintptr_t next)
{
    enum reg reg = step->rex_xb & 1 ? R8 : RAX;
    uint16_t busy =
        step->registers | a->now.spilled | GUARD_REGISTERS | REGISTER_BIT(RSP) | REGISTER_BIT(R12);

    while (busy & REGISTER_BIT(reg))
        reg++;
    copy[step->modrm_offset] = (uint8_t)(0x80 | (copy[step->modrm_offset] & 0x38) | (reg & 7));
    emit_spill(a, reg);
    emit_constant(a, reg, next);
    return reg;
}

static void copy_step(struct assembler *a, const struct scan *scan, const struct step *step)
{
    uint8_t copy[LONGEST_INSTRUCTION];
    enum reg base = REGISTERS;

    memcpy(copy, scan->bytes + step->offset, step->size);
    if (step->is_relative && !is_in_reach(a->at, step->address))
        base = rebase(a, step, copy, scan->address + step->offset + step->size);
    if (scan->sequence)
        guard_next_instruction(a, scan->sequence, step->size);
    if (step->is_relative && base == REGISTERS) {
        int32_t displacement = (int32_t)(step->address - (uintptr_t)(a->at + step->size));
        memcpy(copy + step->displacement_offset, &displacement, sizeof displacement);
    }
    emit(a, copy, step->size);

    a->now.source = step->offset + step->size;
    a->now.flags &= ~POINT_MASK_COUNTED;
    if (a->now.source == scan->size)
        a->now.flags |= POINT_AT_NEXT;
    if (base != REGISTERS)
        emit_unspill(a, base);
}

static void copy_repeated_step(struct assembler *a, const struct scan *scan,
                               const struct step *step)
{
    uint32_t counter = a->block->counter + ++a->now.repeats;

    if (step->repeat != REPEAT_STRING)
        count_mask(a, step, counter);
    else
        count_string(a, ADD_TO, counter);
    copy_step(a, scan, step);
    if (step->repeat == REPEAT_STRING)
        count_string(a, SUBTRACT_FROM, counter);
    mark_changed(a, counter);
}

void body_copy(struct assembler *a, const struct scan *scan)
{
    bool is_counted = a->block->counter != NO_COUNTER;
    bool must_count = is_counted && !(a->now.flags & POINT_COUNTED);
    const struct step *place = place_to_count(scan);

    if (must_count && !place && !is_indirect(scan->steps[scan->count - 1].flow))
        count_run(a, NULL);
    for (const struct step *step = scan->steps; step < scan->steps + scan->count; step++) {
        if (must_count && step == place)
            count_run(a, step);
        if (step->flow != FLOW_ON)
            break;
        if (is_counted && step->repeat)
            copy_repeated_step(a, scan, step);
        else
            copy_step(a, scan, step);
    }
}

void body_count_late(struct assembler *a, enum reg spilled)
{
    if (a->block->counter == NO_COUNTER || (a->now.flags & POINT_COUNTED))
        return;
    count_in_register(a, spilled);
    mark_changed(a, a->block->counter);
}

uint8_t *body_enter_loop(struct assembler *a, const struct scan *scan)
{
    /* The code that counts repeats uses the first two. */
    unsigned spare =
        0xffff & ~(scan->registers | REGISTER_BIT(RAX) | REGISTER_BIT(RCX) | REGISTER_BIT(RSP));

    if (!spare)
        return NULL;
    enum reg reg = a->block->loop_register = (uint8_t)__builtin_ctz(spare);
    emit_spill(a, reg);
    emit_context(a, LOAD, reg, counter_field(a->block->counter));
    a->now.flags |= POINT_COUNTER_HELD;

    /* A short loop runs fastest within one cache line. */
    size_t left = -(uintptr_t)a->at % LOOP_ALIGNMENT, size = scan->size + 8;
    if (size > left && (size <= LOOP_ALIGNMENT || left < LOOP_ALIGNMENT / 4))
        emit_padding(a, left);
    uint8_t *top = a->at;
    emit_add_one(a, reg);
    a->now.flags |= POINT_COUNTED;
    return top;
}

void body_leave_loop(struct assembler *a)
{
    emit_context(a, STORE, a->block->loop_register, counter_field(a->block->counter));
    a->now.flags &= ~POINT_COUNTER_HELD;
    emit_unspill(a, a->block->loop_register);
    mark_changed(a, a->block->counter);
}

/* Compares the byte or the four at `offset` from %rcx with those that were copied. */
static void compare_bytes(struct assembler *a, const struct scan *scan, uint32_t offset,
                          size_t size)
{
    uint32_t expected = 0;

    memcpy(&expected, scan->bytes + offset, size);
    if (size == 1 && offset <= INT8_MAX)
        EMIT(a, 0x80, 0x79, (uint8_t)offset, (uint8_t)expected);
    else if (size == 1)
        EMIT(a, 0x80, 0xb9, LE32(offset), (uint8_t)expected);
    else if (offset <= INT8_MAX)
        EMIT(a, 0x81, 0x79, (uint8_t)offset, LE32(expected));
    else
        EMIT(a, 0x81, 0xb9, LE32(offset), LE32(expected));
}

/* Every load is aligned, since a program may switch on the alignment check, as Java does. */
void body_check_bytes(struct assembler *a, const struct scan *scan)
{
    enum { IF_UNEQUAL = 5 };

    emit_save_flags(a);
    emit_spill(a, RCX);
    struct point checking = a->now;
    uint8_t *to_checks = emit_jump(a, ALWAYS, a->at);
    const uint8_t *stale = a->at;
    emit_unspill(a, RCX);
    emit_restore_flags(a);
    emit_jump_to_stub(a, ALWAYS, STUB_STALE, a->block->start);

    a->now = checking;
    assemble_displacement(to_checks, a->at);
    emit_constant(a, RCX, scan->address);
    for (uint32_t offset = 0, size; offset < scan->size; offset += size) {
        size = (scan->address + offset) % 4 == 0 && offset + 4 <= scan->size ? 4 : 1;
        if (native_actions_has_changed(scan->address + offset, size))
            continue;
        compare_bytes(a, scan, offset, size);
        emit_jump(a, IF_UNEQUAL, stale);
    }
    if (a->block->counter != NO_COUNTER) {
        count_by_increment(a);
        mark_changed(a, a->block->counter);
    }
    emit_unspill(a, RCX);
    emit_restore_flags(a);
}
