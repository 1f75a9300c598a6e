/* Copies a block's plain instructions, and adds the code that counts. */
#ifndef SONDE_EXACT_BODY_X86_64_H
#define SONDE_EXACT_BODY_X86_64_H

#include "exact/assemble_x86_64.h"
#include "exact/scan_x86_64.h"

/* Leaves the cache if the original's bytes are no longer those that were copied. */
void body_check_bytes(struct assembler *a, const struct scan *scan);

/* Copies all steps but a last one that changes the flow, and counts the run. */
void body_copy(struct assembler *a, const struct scan *scan);

/* Before an indirect branch, which spills a register anyway, body_copy may leave that to this. */
void body_count_late(struct assembler *a, enum reg spilled);

/* A block that is a whole loop holds its counter in a spare register, since adding to memory
 * would set the pace. The first returns the loop's top, or NULL if no register is spare. */
uint8_t *body_enter_loop(struct assembler *a, const struct scan *scan);
void body_leave_loop(struct assembler *a);

#endif
