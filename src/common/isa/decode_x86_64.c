#include "common/isa/decode_x86_64.h"

bool x86_decode(const uint8_t *bytes, size_t available, struct x86_instruction *decoded)
{
    ZydisDecoder decoder;

    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return ZYAN_SUCCESS(
        ZydisDecoderDecodeFull(&decoder, bytes, available, &decoded->info, decoded->operands));
}

static enum isa_reference reference_of(const ZydisDecodedOperand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative)
        return ISA_REFERS_TO_CODE;
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.base == ZYDIS_REGISTER_RIP)
        return ISA_REFERS_TO_DATA;
    return ISA_REFERS_TO_NOTHING;
}

bool isa_decode(const uint8_t *bytes, size_t available, uint64_t address,
                struct instruction *instruction)
{
    struct x86_instruction decoded;
    ZydisDecoder decoder;
    ZydisDecoderContext context;

    *instruction = (struct instruction){.address = address, .bytes = bytes, .size = 1};
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!ZYAN_SUCCESS(
            ZydisDecoderDecodeInstruction(&decoder, &context, bytes, available, &decoded.info)))
        return false;
    instruction->size = decoded.info.length;
    /* Operands double the cost, and only a relative one has a target. */
    uint8_t count =
        decoded.info.attributes & ZYDIS_ATTRIB_IS_RELATIVE ? decoded.info.operand_count_visible : 0;
    if (count && !ZYAN_SUCCESS(ZydisDecoderDecodeOperands(&decoder, &context, &decoded.info,
                                                          decoded.operands, count)))
        return false;
    for (int i = 0; i < count; i++) {
        enum isa_reference reference = reference_of(&decoded.operands[i]);
        if (reference != ISA_REFERS_TO_NOTHING &&
            ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&decoded.info, &decoded.operands[i], address,
                                                  &instruction->target)))
            instruction->reference = reference;
    }
    return true;
}
