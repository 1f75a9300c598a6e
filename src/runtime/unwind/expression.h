/* Evaluates the DWARF expressions that unwind tables hold. */
#ifndef SONDE_UNWIND_EXPRESSION_H
#define SONDE_UNWIND_EXPRESSION_H

#include "runtime/unwind/cursor.h"
#include "runtime/unwind/memory.h"
#include "runtime/unwind/registers_x86_64.h"

/* `first`, unless NULL, is pushed beforehand. False if the expression is malformed, runs too long,
 * or needs a register or memory that cannot be had. */
bool expression_evaluate(struct cursor code, const struct registers *registers,
                         struct memory *memory, const uint64_t *first, uint64_t *result);

#endif
