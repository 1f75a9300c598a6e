/* Gets the program's own state back from a signal that interrupted translated code. */
#ifndef SONDE_EXACT_RECOVER_H
#define SONDE_EXACT_RECOVER_H

#include "exact/block.h"
#include "exact/context.h"

bool recover_is_translated(const ucontext_t *interrupted);

/* Roughly where in the program an address in the cache is; any other address as it is. */
uintptr_t recover_address(uintptr_t pc);

/* Rewrites the registers to be those before one of the program's instructions. A loop's count is
 * stored too, so that other threads see it grow. */
void recover_registers(ucontext_t *interrupted, struct context *context);

/* The same, and makes the counts those of the instructions that have run, since the thread will
 * not go back to where it was. Call with the lock held. Returns where the program is. */
struct target recover_and_settle(ucontext_t *interrupted, struct context *context);

/* Adds to the count of the block at `target`. Call with the lock held. */
void recover_add_runs(struct context *context, struct target target, int64_t runs);

/* A register in a signal's context. */
greg_t *interrupted_register(ucontext_t *interrupted, enum reg reg);

#endif
