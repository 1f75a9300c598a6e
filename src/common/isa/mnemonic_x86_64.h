/* An instruction's name as compilers and objdump spell it. Zydis has spellings of its own, such
 * as jnbe for ja and vmovupsz for vmovups. */
#ifndef SONDE_ISA_MNEMONIC_X86_64_H
#define SONDE_ISA_MNEMONIC_X86_64_H

#include "common/isa/decode_x86_64.h"

enum { X86_MNEMONIC_SIZE = 32 };

void x86_mnemonic(const struct x86_instruction *decoded, enum isa_syntax syntax,
                  char name[X86_MNEMONIC_SIZE]);

#endif
