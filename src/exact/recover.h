/* Gets the program's own state back from a signal that interrupted translated code. */
#ifndef SONDE_EXACT_RECOVER_H
#define SONDE_EXACT_RECOVER_H

#include "exact/block.h"
#include "exact/context.h"

bool recover_is_translated(const ucontext_t *interrupted);

/* Rewrites the registers to be those before one of the program's instructions. */
void recover_registers(ucontext_t *interrupted, const struct context *context);

/* The same, and makes the counts those of the instructions that have run, since the thread will
 * not go back to where it was. Call with the lock held. Returns where the program is. */
struct target recover_and_settle(ucontext_t *interrupted, struct context *context);

/* A register in a signal's context. */
greg_t *interrupted_register(ucontext_t *interrupted, enum reg reg);

#endif
