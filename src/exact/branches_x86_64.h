/* The ends of blocks. The stack keeps the program's own return addresses, so exceptions, longjmp
 * and unwinders need no help.
 *
 * An indirect branch puts its target in %rdx and jumps through a table, to a chain of entries
 * that each test for one address. The flags may be live, so the test uses lea and jrcxz. */
#ifndef SONDE_EXACT_BRANCHES_X86_64_H
#define SONDE_EXACT_BRANCHES_X86_64_H

#include "exact/assemble_x86_64.h"
#include "exact/origin.h"
#include "exact/scan_x86_64.h"

/* Ends the block, all but the jump to its `next`; returns whether it needs that. */
bool branches_end_block(struct assembler *a, const struct scan *scan, enum origin_kind origin);

void branches_jump(struct assembler *a, int condition, struct target target);
int branches_condition(const struct scan *scan);

/* Tests for the block's start, and falls through with the program's registers if it is that.
 * Returns where to enter. */
const uint8_t *branches_entry(struct assembler *a, const void *next_in_chain);

/* The end of every chain. */
void branches_miss(struct assembler *a);

static inline const void **branch_slot(const void *(*tables)[1 << 16], struct target target)
{
    return &tables[target.key & KEY_MUTED ? 1 : 0][(uint16_t)target.address];
}

#endif
