#include "exact/assemble_x86_64.h"

#include "exact/engine.h"

#include <string.h>

enum { GS = 0x65, REX_W = 0x48, REX_R = 4, REX_B = 1, CACHE_LINE = 64, POINTS_MOST = 1 << 16 };

/* The operand bytes for an absolute address. */
#define ABSOLUTE(reg, address) (uint8_t)(((reg)&7) << 3 | 4), 0x25, LE32(address)

static struct point points[POINTS_MOST];

static const uint8_t nops[8][8] = {
    {0x90},
    {0x66, 0x90},
    {0x0f, 0x1f, 0x00},
    {0x0f, 0x1f, 0x40, 0},
    {0x0f, 0x1f, 0x44, 0, 0},
    {0x66, 0x0f, 0x1f, 0x44, 0, 0},
    {0x0f, 0x1f, 0x80, 0, 0, 0, 0},
    {0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0},
};

bool assembler_open(struct assembler *a, struct region *region, struct target start)
{
    *a = (struct assembler){.region = region, .block = engine_allocate(sizeof *a->block)};
    if (!region || !a->block)
        return false;
    a->block->start = start;
    a->block->counter = NO_COUNTER;

    /* For patch_start. Any padding belongs to the last point of the block before. */
    size_t left = -(uintptr_t)region->free % CACHE_LINE;
    size_t padding = left < sizeof(uint64_t) ? left : 0;
    if (padding)
        memcpy(region->free, nops[padding - 1], padding);
    a->block->code = a->at = region->free + padding;
    return true;
}

bool assembler_close(struct assembler *a)
{
    struct point *kept = engine_allocate(a->point_count * sizeof *kept);

    if (!kept)
        return false;
    a->block->points = memcpy(kept, points, a->point_count * sizeof *kept);
    a->block->point_count = a->point_count;
    cache_add_block(a->region, a->block, a->at);
    return true;
}

void emit(struct assembler *a, const uint8_t *bytes, size_t size)
{
    a->now.offset = (uint32_t)(a->at - a->block->code);
    points[a->point_count++] = a->now;
    memcpy(a->at, bytes, size);
    a->at += size;
}

void emit_context(struct assembler *a, enum context_operation operation, enum reg reg,
                  uint32_t offset)
{
    EMIT(a, GS, REX_W | (reg >= R8 ? REX_R : 0), operation, ABSOLUTE(reg, offset));
}

void emit_spill(struct assembler *a, enum reg reg)
{
    emit_context(a, STORE, reg, FIELD(spilled) + 8 * reg);
    a->now.spilled |= REGISTER_BIT(reg);
}

void emit_unspill(struct assembler *a, enum reg reg)
{
    emit_context(a, LOAD, reg, FIELD(spilled) + 8 * reg);
    a->now.spilled &= ~REGISTER_BIT(reg);
}

void emit_constant(struct assembler *a, enum reg reg, uint64_t value)
{
    EMIT(a, REX_W | (reg >= R8 ? REX_B : 0), 0xb8 | (reg & 7), LE32(value), LE32(value >> 32));
}

/* lea 1(reg), reg */
void emit_add_one(struct assembler *a, enum reg reg)
{
    uint8_t rex = REX_W | (reg >= R8 ? REX_R | REX_B : 0), low = reg & 7;

    if (low == RSP)
        EMIT(a, rex, 0x8d, 0x40 | low << 3 | low, 0x24, 1);
    else
        EMIT(a, rex, 0x8d, 0x40 | low << 3 | low, 1);
}

void emit_padding(struct assembler *a, size_t size)
{
    for (size_t step; size > 0; size -= step) {
        step = size < 8 ? size : 8;
        emit(a, nops[step - 1], step);
    }
}

void emit_save_flags(struct assembler *a)
{
    emit_spill(a, RAX);
    EMIT(a, 0x9f);             /* lahf */
    EMIT(a, 0x0f, 0x90, 0xc0); /* seto %al */
    a->now.flags |= POINT_FLAGS_IN_AX;
}

void emit_restore_flags(struct assembler *a)
{
    EMIT(a, 0x3c, 0x81); /* cmp $-127, %al: overflows just if %al is 1 */
    EMIT(a, 0x9e);       /* sahf */
    a->now.flags &= ~POINT_FLAGS_IN_AX;
    emit_unspill(a, RAX);
}

void assemble_displacement(uint8_t *displacement, const uint8_t *to)
{
    typedef int32_t __attribute__((aligned(1), may_alias)) unaligned;

    *(volatile unaligned *)displacement = (int32_t)(to - (displacement + 4));
}

uint8_t *emit_jump(struct assembler *a, int condition, const uint8_t *to)
{
    size_t in_line = (uintptr_t)(a->at + (condition == ALWAYS ? 1 : 2)) % CACHE_LINE;

    if (in_line > CACHE_LINE - 4)
        emit_padding(a, CACHE_LINE - in_line);
    if (condition == ALWAYS)
        EMIT(a, 0xe9, LE32(0));
    else
        EMIT(a, 0x0f, 0x80 | condition, LE32(0));
    assemble_displacement(a->at - 4, to);
    return a->at - 4;
}

/* An instruction of the FF group, whose operand is a literal. */
static void emit_with_literal(struct assembler *a, uint8_t operation, uint64_t value)
{
    EMIT(a, 0xff, operation << 3 | 5, LE32(0));
    assemble_displacement(a->at - 4, (const uint8_t *)cache_literal(a->region, value));
}

void emit_far_jump(struct assembler *a, const void *to)
{
    emit_with_literal(a, 4, (uintptr_t)to);
}

void emit_push(struct assembler *a, uint64_t value)
{
    emit_with_literal(a, 6, value);
}

void emit_jump_to_stub(struct assembler *a, int condition, enum stub_kind kind,
                       struct target target)
{
    struct stub *stub = cache_stub(a->region, kind, target);

    stub->branch = emit_jump(a, condition, stub->code);
}

uint8_t *emit_skip_if_zero(struct assembler *a)
{
    EMIT(a, 0xe3, 0); /* jrcxz */
    return a->at - 1;
}

void emit_landing(struct assembler *a, uint8_t *short_displacement)
{
    *short_displacement = (uint8_t)(a->at - (short_displacement + 1));
}

void assemble_stub(struct stub *stub)
{
    enum { FIRST_JUMP_BYTES = 6 };
    uintptr_t self = (uintptr_t)stub;
    /* clang-format off */
    const uint8_t code[sizeof stub->code] = {
        0xff, 0x25, LE32(offsetof(struct stub, link) - FIRST_JUMP_BYTES), /* jmp *link(%rip) */
        GS, 0xc7, ABSOLUTE(0, FIELD(stub)), LE32(self),                   /* movl $low, stub */
        GS, 0xc7, ABSOLUTE(0, FIELD(stub) + 4), LE32(self >> 32),         /* and the high half */
        GS, 0xff, ABSOLUTE(4, FIELD(leave_cache)),                        /* jmp *leave_cache */
    };
    /* clang-format on */

    memcpy(stub->code, code, sizeof code);
    stub->link = stub->code + FIRST_JUMP_BYTES;
}

void patch_start(struct block *block, const uint8_t bytes[JUMP_BYTES])
{
    typedef uint64_t __attribute__((aligned(1), may_alias)) unaligned;
    uint64_t word = *(const unaligned *)block->code;

    memcpy(&word, bytes, JUMP_BYTES);
    *(volatile unaligned *)block->code = word;
}

void patch_start_with_jump(struct block *block, const uint8_t *to)
{
    uint32_t displacement = (uint32_t)(to - (block->code + JUMP_BYTES));

    patch_start(block, (const uint8_t[]){0xe9, LE32(displacement)});
}
