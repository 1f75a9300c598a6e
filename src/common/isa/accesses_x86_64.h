/* The loads and stores of an instruction, implicit ones too. */
#ifndef SONDE_ISA_ACCESSES_X86_64_H
#define SONDE_ISA_ACCESSES_X86_64_H

#include "common/isa/weights_x86_64.h"

/* Adds to `weight`, in which the arithmetic may have set a mask already. */
void x86_weigh_accesses(const struct x86_instruction *decoded, struct instruction_weight *weight);

/* Makes `weight` repeat for the active lanes, if the instruction has an AVX-512 mask. */
static inline bool x86_repeat_by_mask(const struct x86_instruction *decoded, int lanes,
                                      struct instruction_weight *weight)
{
    ZydisRegister mask = decoded->info.avx.mask.reg;

    if (mask < ZYDIS_REGISTER_K1 || mask > ZYDIS_REGISTER_K7)
        return false;
    weight->repeat = REPEAT_MASK;
    weight->mask_register = (uint8_t)(mask - ZYDIS_REGISTER_K0);
    weight->lanes = (uint8_t)lanes;
    return true;
}

#endif
