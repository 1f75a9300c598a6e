/* Makes the copy of one instruction of a restartable sequence a sequence of its own. */
#ifndef SONDE_EXACT_GUARD_X86_64_H
#define SONDE_EXACT_GUARD_X86_64_H

#include "exact/assemble_x86_64.h"
#include "exact/sequences.h"

#define GUARD_REGISTERS (REGISTER_BIT(RCX) | REGISTER_BIT(RDX))

/* The instruction, of `size` bytes, must follow at once. */
void guard_next_instruction(struct assembler *a, const struct sequence *sequence, size_t size);

#endif
