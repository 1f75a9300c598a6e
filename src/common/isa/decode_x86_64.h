/* Zydis's view of an instruction, for the x86-64 files of this folder. */
#ifndef SONDE_ISA_DECODE_X86_64_H
#define SONDE_ISA_DECODE_X86_64_H

#include "common/isa/isa.h"

#include <Zydis/Zydis.h>

struct x86_instruction {
    ZydisDecodedInstruction info;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT]; /* the destination first */
};

bool x86_decode(const uint8_t *bytes, size_t available, struct x86_instruction *decoded);

/* MMX's, or one of %xmm, %ymm and %zmm. */
static inline bool x86_is_vector_register(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
           operand->reg.value >= ZYDIS_REGISTER_MM0 && operand->reg.value <= ZYDIS_REGISTER_ZMM31;
}

#endif
