#include "common/isa/weights_x86_64.h"

#include "common/isa/accesses_x86_64.h"
#include "common/isa/arithmetic_x86_64.h"

static enum count_kind kind_of_flops(struct x86_arithmetic arithmetic, int vector_bits)
{
    int width = arithmetic.is_scalar ? 0 : vector_bits <= 128 ? 1 : vector_bits == 256 ? 2 : 3;

    switch (arithmetic.lane) {
    case X86_LANE_X87:
        return COUNT_FLOPS_X87;
    case X86_LANE_SINGLE:
        return COUNT_FLOPS_SINGLE_SCALAR + width;
    case X86_LANE_DOUBLE:
        return COUNT_FLOPS_DOUBLE_SCALAR + width;
    default:
        return COUNT_FLOPS_HALF;
    }
}

static void weigh_flops(const struct x86_instruction *decoded, struct x86_arithmetic arithmetic,
                        struct instruction_weight *weight)
{
    int vector_bits = decoded->operands[0].size;
    int lane_bits = arithmetic.lane == X86_LANE_DOUBLE ? 64
                    : arithmetic.lane == X86_LANE_HALF ? 16
                                                       : 32;
    int lanes = arithmetic.is_scalar ? 1 : vector_bits / lane_bits;
    enum count_kind kind = kind_of_flops(arithmetic, vector_bits);

    if (x86_repeat_by_mask(decoded, lanes, weight))
        weight->each.of[kind] = arithmetic.flops;
    else
        weight->once.of[kind] = arithmetic.flops * lanes;
    weight->once.of[COUNT_FP_INSTRUCTIONS] = 1;
    weight->once.of[COUNT_FMA_INSTRUCTIONS] = arithmetic.is_fused;
    if (!arithmetic.is_scalar) {
        weight->once.of[COUNT_VECTOR_SINGLE] = arithmetic.lane == X86_LANE_SINGLE;
        weight->once.of[COUNT_VECTOR_DOUBLE] = arithmetic.lane == X86_LANE_DOUBLE;
    }
}

static bool names_vector_register(const struct x86_instruction *decoded)
{
    for (int i = 0; i < decoded->info.operand_count_visible; i++) {
        if (x86_is_vector_register(&decoded->operands[i]))
            return true;
    }
    return false;
}

/* Returns COUNT_KINDS for what is no branch. */
static enum count_kind kind_of_branch(ZydisMnemonic mnemonic)
{
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
        return COUNT_JUMPS;
    case ZYDIS_MNEMONIC_CALL:
        return COUNT_CALLS;
    case ZYDIS_MNEMONIC_RET:
        return COUNT_RETURNS;
    case ZYDIS_MNEMONIC_JB:
    case ZYDIS_MNEMONIC_JBE:
    case ZYDIS_MNEMONIC_JL:
    case ZYDIS_MNEMONIC_JLE:
    case ZYDIS_MNEMONIC_JNB:
    case ZYDIS_MNEMONIC_JNBE:
    case ZYDIS_MNEMONIC_JNL:
    case ZYDIS_MNEMONIC_JNLE:
    case ZYDIS_MNEMONIC_JNO:
    case ZYDIS_MNEMONIC_JNP:
    case ZYDIS_MNEMONIC_JNS:
    case ZYDIS_MNEMONIC_JNZ:
    case ZYDIS_MNEMONIC_JO:
    case ZYDIS_MNEMONIC_JP:
    case ZYDIS_MNEMONIC_JS:
    case ZYDIS_MNEMONIC_JZ:
    case ZYDIS_MNEMONIC_JECXZ:
    case ZYDIS_MNEMONIC_JRCXZ:
    case ZYDIS_MNEMONIC_LOOP:
    case ZYDIS_MNEMONIC_LOOPE:
    case ZYDIS_MNEMONIC_LOOPNE:
        return COUNT_CONDITIONAL_BRANCHES;
    default:
        return COUNT_KINDS;
    }
}

static void weigh_branch(const struct x86_instruction *decoded, struct weights *weights)
{
    enum count_kind kind = kind_of_branch(decoded->info.mnemonic);

    if (kind != COUNT_KINDS)
        weights->of[kind] = 1;
    if (kind == COUNT_JUMPS || kind == COUNT_CALLS)
        weights->of[COUNT_INDIRECT_BRANCHES] =
            decoded->operands[0].type != ZYDIS_OPERAND_TYPE_IMMEDIATE;
}

void x86_weigh(const struct x86_instruction *decoded, struct instruction_weight *weight)
{
    struct x86_arithmetic arithmetic = x86_arithmetic_of(decoded->info.mnemonic);

    *weight = (struct instruction_weight){.once.of[COUNT_INSTRUCTIONS] = 1};
    weight->once.of[COUNT_VECTOR_INSTRUCTIONS] =
        !arithmetic.is_scalar && names_vector_register(decoded);
    if (arithmetic.flops)
        weigh_flops(decoded, arithmetic, weight);
    x86_weigh_accesses(decoded, weight);
    weigh_branch(decoded, &weight->once);
}

size_t isa_weigh(const uint8_t *bytes, size_t available, struct instruction_weight *weight)
{
    struct x86_instruction decoded;

    if (!x86_decode(bytes, available, &decoded))
        return 0;
    x86_weigh(&decoded, weight);
    return decoded.info.length;
}
