#include "exact/branches_x86_64.h"

#include "exact/blocks.h"
#include "exact/body_x86_64.h"
#include "exact/engine.h"

#include <string.h>

static const struct step *last_step(const struct scan *scan)
{
    return &scan->steps[scan->count - 1];
}

void branches_jump(struct assembler *a, int condition, struct target target)
{
    const struct block *known = blocks_find(target);

    if (known && is_in_reach(a->at, (uintptr_t)known->code))
        emit_jump(a, condition, known->code);
    else
        emit_jump_to_stub(a, condition, STUB_BRANCH, target);
}

/* The opcode is the last byte before a short or long displacement. */
int branches_condition(const struct scan *scan)
{
    const struct step *step = last_step(scan);

    return scan->bytes[step->offset + step->immediate_offset - 1] & 0xf;
}

static void end_with_loop_instruction(struct assembler *a, const struct scan *scan)
{
    const struct step *step = last_step(scan);

    emit(a, scan->bytes + step->offset, step->size);
    uint8_t *if_taken = a->at - 1;
    a->now.flags |= POINT_AT_NEXT;
    branches_jump(a, ALWAYS, a->block->next);
    emit_landing(a, if_taken);
    a->now.flags ^= POINT_AT_NEXT | POINT_AT_TAKEN;
    branches_jump(a, ALWAYS, a->block->taken);
}

/* The branch's own operand, as a move to %rdx. */
static void load_operand(struct assembler *a, const struct scan *scan)
{
    const struct step *step = last_step(scan);
    const uint8_t *modrm = scan->bytes + step->offset + step->modrm_offset;
    size_t operand_size = step->size - step->modrm_offset, size = 0;
    uint8_t move[LONGEST_INSTRUCTION];

    if (step->has_fs)
        move[size++] = 0x64;
    if (step->has_short_address)
        move[size++] = 0x67;
    move[size++] = 0x48 | (step->is_relative ? 0 : step->rex_xb);
    move[size++] = 0x8b;
    if (step->is_relative) {
        emit_constant(a, RDX, step->address);
        move[size++] = RDX << 3 | RDX;
    } else {
        memcpy(move + size, modrm, operand_size);
        move[size] = (uint8_t)((*modrm & 0xc7) | RDX << 3);
        size += operand_size;
    }
    emit(a, move, size);
}

static void end_with_indirect(struct assembler *a, const struct scan *scan, unsigned key)
{
    const struct step *step = last_step(scan);
    uintptr_t table = (uintptr_t)branch_slot(engine.tables->branches, (struct target){0, key});

    emit_spill(a, RDX);
    if (step->flow != FLOW_RETURN) {
        load_operand(a, scan);
    } else if (step->popped) {
        EMIT(a, 0x48, 0x8b, 0x14, 0x24);                         /* mov (%rsp), %rdx */
        EMIT(a, 0x48, 0x8d, 0xa4, 0x24, LE32(step->popped + 8)); /* lea n(%rsp), %rsp */
    } else {
        EMIT(a, 0x5a); /* pop %rdx */
    }
    if (step->flow == FLOW_INDIRECT_CALL)
        emit_push(a, scan->address + scan->size);
    a->now.flags |= POINT_AT_RDX;
    emit_spill(a, RCX);
    body_count_late(a, RCX);
    EMIT(a, 0x0f, 0xb7, 0xca);              /* movzwl %dx, %ecx */
    EMIT(a, 0xff, 0x24, 0xcd, LE32(table)); /* jmp *table(, %rcx, 8) */
}

/* A system call overwrites %rcx anyway. */
static void end_with_system_call(struct assembler *a, const struct scan *scan)
{
    struct target start = a->block->start;
    uintptr_t table = (uintptr_t)engine.tables->is_special_call, next = scan->address + scan->size;

    if (!(start.key & KEY_FORCED)) {
        EMIT(a, 0x0f, 0xb7, 0xc8);              /* movzwl %ax, %ecx */
        EMIT(a, 0x0f, 0xb6, 0x89, LE32(table)); /* movzbl table(%rcx), %ecx */
        uint8_t *plain = emit_skip_if_zero(a);
        emit_jump_to_stub(a, ALWAYS, STUB_SYSTEM_CALL,
                          (struct target){start.address, start.key & KEY_MUTED});
        emit_landing(a, plain);
    }
    EMIT(a, 0x0f, 0x05);
    a->now.flags |= POINT_AT_NEXT;
    if (start.key & KEY_NATIVE_CHILD) {
        EMIT(a, 0x48, 0x8d, 0x48, 0); /* lea 0(%rax), %rcx */
        uint8_t *in_child = emit_skip_if_zero(a);
        uint8_t *in_parent = emit_jump(a, ALWAYS, a->at);
        emit_landing(a, in_child);
        emit_far_jump(a, (const void *)next);
        assemble_displacement(in_parent, a->at);
    }
    emit_constant(a, RCX, next);
}

/* Sonde calls libc for itself through the GOT. A call through a register is the program's own,
 * which the preload is passing on. */
static unsigned indirect_key(const struct block *block, const struct step *step,
                             enum origin_kind origin)
{
    if (origin == ORIGIN_SONDE)
        return step->is_relative ? KEY_MUTED : 0;
    return block->start.key & KEY_MUTED;
}

bool branches_end_block(struct assembler *a, const struct scan *scan, enum origin_kind origin)
{
    const struct step *step = last_step(scan);

    switch ((enum flow)step->flow) {
    case FLOW_CALL:
        emit_push(a, scan->address + scan->size);
        break;
    case FLOW_CONDITIONAL:
        branches_jump(a, branches_condition(scan), a->block->taken);
        break;
    case FLOW_LOOP:
        end_with_loop_instruction(a, scan);
        return false;
    case FLOW_INDIRECT_JUMP:
    case FLOW_INDIRECT_CALL:
    case FLOW_RETURN:
        end_with_indirect(a, scan, indirect_key(a->block, step, origin));
        return false;
    case FLOW_SYSTEM_CALL:
        end_with_system_call(a, scan);
        break;
    case FLOW_ON:
    case FLOW_JUMP:
        break;
    }
    a->now.flags |= POINT_AT_NEXT;
    return true;
}

static const struct point in_chain = {.flags = POINT_AT_RDX,
                                      .spilled = REGISTER_BIT(RCX) | REGISTER_BIT(RDX)};

/* With `loop` a match takes no jump, but only AMD's CPUs run it fast. */
const uint8_t *branches_entry(struct assembler *a, const void *next_in_chain)
{
    const uint8_t *mismatch = a->at;
    bool uses_loop = engine.has_fast_loop;

    a->now = in_chain;
    if (uses_loop)
        emit_far_jump(a, next_in_chain);
    const uint8_t *entry = a->at;
    emit_constant(a, RCX, uses_loop - a->block->start.address);
    EMIT(a, 0x48, 0x8d, 0x0c, 0x11); /* lea (%rcx, %rdx), %rcx */
    if (uses_loop) {
        EMIT(a, 0xe2, (uint8_t)(mismatch - (a->at + 2)));
    } else {
        uint8_t *found = emit_skip_if_zero(a);
        emit_far_jump(a, next_in_chain);
        emit_landing(a, found);
    }
    a->block->next = a->block->start;
    a->now.flags = POINT_AT_NEXT;
    emit_unspill(a, RCX);
    emit_unspill(a, RDX);
    return entry;
}

void branches_miss(struct assembler *a)
{
    a->now = in_chain;
    emit_context(a, STORE, RDX, FIELD(pc));
    a->now.flags = POINT_AT_SAVED_PC;
    emit_unspill(a, RCX);
    emit_unspill(a, RDX);
    emit_jump_to_stub(a, ALWAYS, STUB_INDIRECT, a->block->start);
}
