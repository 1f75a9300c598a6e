/* Follows the values in registers, in the order of addresses, from a table to its jump. */
#include "common/isa/decode_x86_64.h"
#include "common/isa/flow.h"

#include <string.h>

enum { REGISTERS = 16, NO_REGISTER = REGISTERS };

/* How many instructions before its jump an entry may be loaded, or its index checked. */
enum { REACH = 64 };

struct tracker {
    /* The last address that each register was given. It outlives other writes, since compilers
     * load a table's address far from the jump, and other paths lie between. */
    uint64_t addresses[REGISTERS + 1];
    struct jump_table read_from[REGISTERS + 1]; /* with an address of 0 for other values */
    uint64_t compared, bound;
};

static int number_of(ZydisRegister name)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);

    return ZydisRegisterGetClass(whole) == ZYDIS_REGCLASS_GPR64 ? ZydisRegisterGetId(whole)
                                                                : NO_REGISTER;
}

static int register_in(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? number_of(operand->reg.value)
                                                        : NO_REGISTER;
}

static struct jump_table table_behind(const struct tracker *tracker,
                                      const ZydisDecodedOperand *operand)
{
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
        return tracker->read_from[register_in(operand)];
    uint64_t base = tracker->addresses[number_of(operand->mem.base)];
    bool is_known = base || operand->mem.base == ZYDIS_REGISTER_NONE;

    if (!is_known || operand->mem.scale < 4 || operand->mem.scale * 8 != operand->size)
        return (struct jump_table){0};
    return (struct jump_table){.address = base + (uint64_t)operand->mem.disp.value,
                               .is_relative = operand->mem.scale == 4};
}

/* A distance from a table, added to the table's address. */
static struct jump_table table_in_sum(const struct tracker *tracker, int first, int second)
{
    if (tracker->read_from[first].is_relative)
        return tracker->read_from[first];
    if (tracker->read_from[second].is_relative)
        return tracker->read_from[second];
    return (struct jump_table){.address = tracker->addresses[second], .is_relative = true};
}

static void follow_write(struct tracker *tracker, const struct x86_instruction *decoded,
                         uint64_t next_address)
{
    const ZydisDecodedOperand *source = &decoded->operands[1];
    ZydisMnemonic mnemonic = decoded->info.mnemonic;
    int written = register_in(&decoded->operands[0]);
    struct jump_table table = {0};

    if (written == NO_REGISTER || !(decoded->operands[0].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
        return;
    if (mnemonic == ZYDIS_MNEMONIC_LEA && source->mem.base == ZYDIS_REGISTER_RIP)
        tracker->addresses[written] = next_address + (uint64_t)source->mem.disp.value;
    else if (mnemonic == ZYDIS_MNEMONIC_LEA)
        table = table_in_sum(tracker, number_of(source->mem.base), number_of(source->mem.index));
    else if (mnemonic == ZYDIS_MNEMONIC_ADD)
        table = table_in_sum(tracker, written, register_in(source));
    else if (mnemonic == ZYDIS_MNEMONIC_MOV || mnemonic == ZYDIS_MNEMONIC_MOVSXD)
        table = table_behind(tracker, source);
    tracker->read_from[written] = table;
}

/* "cmp $LAST, index; ja default" guards most tables. */
static void follow_bound(struct tracker *tracker, const struct x86_instruction *decoded,
                         enum flow flow)
{
    const ZydisDecodedOperand *limit = &decoded->operands[1];

    if (decoded->info.mnemonic == ZYDIS_MNEMONIC_CMP)
        tracker->compared =
            limit->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? limit->imm.value.u + 1 : 0;
    else if (flow > FLOW_PADDING)
        tracker->bound = decoded->info.mnemonic == ZYDIS_MNEMONIC_JNBE ? tracker->compared : 0;
}

static void follow(struct tracker *tracker, const struct step *step, struct jump_table *table)
{
    struct x86_instruction decoded;

    if (!x86_decode(step->bytes, step->size, &decoded) || !decoded.info.operand_count)
        return;
    if (step->flow == FLOW_INDIRECT) {
        *table = table_behind(tracker, &decoded.operands[0]);
        table->jump = step->address;
        table->entries = tracker->bound;
    }
    follow_write(tracker, &decoded, step->address + step->size);
    follow_bound(tracker, &decoded, step->flow);
}

/* The first jump through a register from `step` on, or `end`. */
static const struct step *next_indirect_jump(const struct step *step, const struct step *end)
{
    while (step < end && (step->flow != FLOW_INDIRECT || step->target))
        step++;
    return step;
}

/* Far from a jump only the addresses matter, and only an instruction that names one is decoded. */
static void skim(struct tracker *tracker, const struct step *step, const struct step *end)
{
    struct jump_table ignored;

    for (; step < end; step++)
        if (step->data && step->flow == FLOW_NEXT)
            follow(tracker, step, &ignored);
    memset(tracker->read_from, 0, sizeof tracker->read_from);
    tracker->compared = tracker->bound = 0;
}

void isa_find_jump_tables(const struct step *steps, size_t count,
                          void (*found)(const struct jump_table *table, void *context),
                          void *context)
{
    const struct step *end = steps + count, *jump = next_indirect_jump(steps, end);
    struct tracker tracker = {0};

    /* This learns the addresses that are loaded below their jumps. */
    if (jump < end)
        skim(&tracker, steps, end);
    for (const struct step *step = steps; jump < end; jump = next_indirect_jump(step, end)) {
        struct jump_table table = {0};

        if (jump - step > REACH) {
            skim(&tracker, step, jump - REACH);
            step = jump - REACH;
        }
        for (; step <= jump; step++)
            follow(&tracker, step, &table);
        if (table.address)
            found(&table, context);
    }
}
