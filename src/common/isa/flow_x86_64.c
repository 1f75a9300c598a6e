#include "common/isa/flow.h"

#include "common/isa/decode_x86_64.h"

static enum flow flow_of(const ZydisDecodedInstruction *info)
{
    switch (info->mnemonic) {
    case ZYDIS_MNEMONIC_NOP:
        return FLOW_PADDING;
    case ZYDIS_MNEMONIC_CALL:
        return FLOW_CALL;
    case ZYDIS_MNEMONIC_JMP:
        return info->raw.imm[0].is_relative ? FLOW_JUMP : FLOW_INDIRECT;
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_INT3:
    case ZYDIS_MNEMONIC_UD0:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
        return FLOW_END;
    default:
        if (info->meta.category == ZYDIS_CATEGORY_RET)
            return FLOW_RETURN;
        return info->raw.imm[0].is_relative ? FLOW_BRANCH : FLOW_NEXT;
    }
}

struct step isa_step(const struct stretch *stretch, size_t offset)
{
    struct step step = {stretch->address + offset, 0, stretch->bytes + offset, 1, FLOW_END};
    ZydisDecodedInstruction info;
    ZydisDecoder decoder;

    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, step.bytes,
                                                    stretch->size - offset, &info)))
        return step;
    step.size = info.length;
    step.flow = flow_of(&info);
    if (step.flow > FLOW_PADDING && info.attributes & ZYDIS_ATTRIB_IS_RELATIVE)
        step.target =
            step.address + step.size +
            (uint64_t)(info.raw.imm[0].is_relative ? info.raw.imm[0].value.s : info.raw.disp.value);
    return step;
}

uint32_t isa_operand_bits(const struct step *step)
{
    struct x86_instruction decoded;
    uint32_t widest = 0;

    if (!x86_decode(step->bytes, step->size, &decoded))
        return 0;
    for (int i = 0; i < decoded.info.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &decoded.operands[i];
        uint32_t bits = operand->type == ZYDIS_OPERAND_TYPE_REGISTER
                            ? ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value)
                            : operand->size;
        widest = bits > widest ? bits : widest;
    }
    return widest;
}
