/* Where control goes after an instruction. */
#ifndef SONDE_ISA_FLOW_H
#define SONDE_ISA_FLOW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum flow {
    FLOW_NEXT,
    FLOW_PADDING, /* does nothing, and goes on */
    FLOW_CALL,
    FLOW_BRANCH, /* to its target, or on */
    FLOW_JUMP,
    FLOW_INDIRECT, /* a jump through a register or memory */
    FLOW_RETURN,
    FLOW_END, /* a trap, or bytes that are no instruction */
};

struct step {
    uint64_t address;
    uint64_t target; /* of a direct call or jump, or the slot that an indirect one reads; else 0 */
    const uint8_t *bytes;
    uint8_t size;
    enum flow flow;
    uint64_t data; /* the address of an operand that lies at a distance from the code, or 0 */
};

/* Machine code at the address where it runs. */
struct stretch {
    uint64_t address;
    const uint8_t *bytes;
    size_t size;
};

/* The instruction at `offset`, which is less than the stretch's size. For one thread only. */
struct step isa_step(const struct stretch *stretch, size_t offset);

/* The size of the widest register or memory operand that the instruction names. */
uint32_t isa_operand_bits(const struct step *step);

/* What an indirect jump seems to read its target from. Only the table's content can confirm it. */
struct jump_table {
    uint64_t jump, address;
    uint64_t entries; /* 0 if the code shows no bound */
    bool is_relative; /* 32-bit distances from the table, else 64-bit addresses */
};

/* Calls `found` for each such jump among the steps, which are all those of a stretch. */
void isa_find_jump_tables(const struct step *steps, size_t count,
                          void (*found)(const struct jump_table *table, void *context),
                          void *context);

#endif
