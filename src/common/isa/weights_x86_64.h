/* isa_weigh, for an instruction that is decoded already. */
#ifndef SONDE_ISA_WEIGHTS_X86_64_H
#define SONDE_ISA_WEIGHTS_X86_64_H

#include "common/isa/decode_x86_64.h"
#include "common/isa/weights.h"

void x86_weigh(const struct x86_instruction *decoded, struct instruction_weight *weight);

#endif
