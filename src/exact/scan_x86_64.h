/* Finds where a block ends, and what its copy needs to know of each instruction. Only the code
 * decides the end, never the start, so the rest of any block is a block too. */
#ifndef SONDE_EXACT_SCAN_X86_64_H
#define SONDE_EXACT_SCAN_X86_64_H

#include "common/base/syscall.h"
#include "exact/sequences.h"

enum flow {
    FLOW_ON, /* to the next instruction */
    FLOW_JUMP,
    FLOW_CONDITIONAL,
    FLOW_LOOP, /* loop and jrcxz, which have no long form */
    FLOW_CALL,
    FLOW_INDIRECT_JUMP,
    FLOW_INDIRECT_CALL,
    FLOW_RETURN,
    FLOW_SYSTEM_CALL, /* always a block of its own */
};

static inline bool is_indirect(enum flow flow)
{
    return flow == FLOW_INDIRECT_JUMP || flow == FLOW_INDIRECT_CALL || flow == FLOW_RETURN;
}

struct step {
    uint16_t offset;
    uint8_t size;
    uint8_t flow;
    uint8_t modrm_offset, displacement_offset, immediate_offset;
    uint8_t rex_xb;   /* the prefix bits that extend a memory operand's registers */
    bool is_relative; /* it has a memory operand at `address` */
    bool has_fs, has_short_address;
    bool kills_flags;      /* it sets all that `inc` changes, and reads none of them */
    uint8_t dead_register; /* one that it sets whole and does not read, or REGISTERS */
    uint16_t registers;    /* all that it uses */
    uint16_t popped;       /* by a return, beyond its address */
    uint8_t repeat, lanes, mask_register;
    uintptr_t address; /* of a direct branch's target or a relative operand */
};

enum { LONGEST_INSTRUCTION = 15 };

/* A block ends with the last instruction that starts in its page. */
struct scan {
    uintptr_t address;
    uint8_t bytes[PAGE_BYTES + LONGEST_INSTRUCTION];
    struct step steps[PAGE_BYTES];
    unsigned count, size;
    uint16_t registers;
    struct weights weights;
    const struct sequence *sequence; /* that the block's one instruction is part of, or NULL */
    bool is_reached;
    enum exact_trouble trouble; /* why there are no steps, or no more */
};

/* `is_reached` says that a thread is about to run it; otherwise a trap is left for later. */
void scan_block(struct scan *scan, uintptr_t address, bool is_reached);

#endif
