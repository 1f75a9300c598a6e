/* Runs an entry's call frame instructions, and applies the row that they give. */
#ifndef SONDE_UNWIND_CFI_H
#define SONDE_UNWIND_CFI_H

#include "runtime/unwind/eh_frame.h"
#include "runtime/unwind/memory.h"
#include "runtime/unwind/registers_x86_64.h"

/* Where the caller's value of a register is. The CFA is the frame's canonical address: as a rule,
 * the stack pointer before the call. */
enum cfi_place {
    CFI_UNCHANGED,
    CFI_UNDEFINED,
    CFI_AT_OFFSET, /* in memory at CFA + operand */
    CFI_IS_OFFSET,
    CFI_IN_REGISTER,
    CFI_AT_EXPRESSION, /* the operand is the expression's distance from the entry */
    CFI_IS_EXPRESSION,
};

struct cfi_row {
    int64_t cfa_offset;
    int32_t cfa_expression; /* as an operand; 0 if the CFA is a register plus the offset */
    int32_t operand[REGISTER_COUNT];
    uint8_t place[REGISTER_COUNT];
    uint8_t cfa_register; /* REGISTER_COUNT if it is none that a walk follows */
};

/* The row in force at `pc`; false if the instructions are malformed. */
bool cfi_row_at(const struct fde *fde, uintptr_t pc, struct cfi_row *row);

/* Whether the entry has no instructions of its own, and so claims that the stack never moves. */
bool cfi_is_blank(const struct fde *fde);

/* Turns a frame's registers into its caller's; false, with none changed, if that cannot be done.
 * May correct the row to suit the registers. */
bool cfi_apply(const struct fde *fde, struct cfi_row *row, struct registers *registers,
               struct memory *memory);

#endif
