/* What one instruction adds to each exact count. */
#ifndef SONDE_ISA_WEIGHTS_H
#define SONDE_ISA_WEIGHTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* FLOPs follow Intel's convention: add, subtract, multiply, divide, min, max, square root and
 * reciprocal count once a lane, a fused multiply-add twice; compares, moves and conversions never.
 */
enum count_kind {
    COUNT_INSTRUCTIONS,
    COUNT_FLOPS_X87,
    COUNT_FLOPS_HALF,
    COUNT_FLOPS_SINGLE_SCALAR,
    COUNT_FLOPS_SINGLE_128,
    COUNT_FLOPS_SINGLE_256,
    COUNT_FLOPS_SINGLE_512,
    COUNT_FLOPS_DOUBLE_SCALAR,
    COUNT_FLOPS_DOUBLE_128,
    COUNT_FLOPS_DOUBLE_256,
    COUNT_FLOPS_DOUBLE_512,
    COUNT_FP_INSTRUCTIONS, /* those that do FLOPs */
    COUNT_FMA_INSTRUCTIONS,
    COUNT_VECTOR_SINGLE, /* packed instructions that do FLOPs */
    COUNT_VECTOR_DOUBLE,
    COUNT_VECTOR_INSTRUCTIONS, /* all that work on packed data, integers and moves too */
    COUNT_LOADS,
    COUNT_STORES,
    COUNT_LOADED_BYTES,
    COUNT_STORED_BYTES,
    COUNT_CONDITIONAL_BRANCHES,
    COUNT_TAKEN_BRANCHES, /* conditional ones; no instruction's weight, since only a run can tell */
    COUNT_JUMPS,
    COUNT_CALLS,
    COUNT_RETURNS,
    COUNT_INDIRECT_BRANCHES, /* the jumps and calls among those that go through a pointer */
    COUNT_KINDS
};

struct weights {
    int32_t of[COUNT_KINDS];
};

/* What only a run can tell of an instruction's work. */
enum repeat {
    REPEAT_NONE,
    REPEAT_MASK,   /* the set bits among the low `lanes` of a mask register */
    REPEAT_STRING, /* the steps of a string instruction with a repeat prefix */
    /* The negative ones among the low `lanes` of a vector register, for lanes of so many bits. */
    REPEAT_SIGNS_8, /* with 8 lanes, the register is MMX's */
    REPEAT_SIGNS_32,
    REPEAT_SIGNS_64,
};

struct instruction_weight {
    struct weights once, each; /* `each` is for every repeat */
    enum repeat repeat;
    uint8_t lanes, mask_register;
};

/* Returns the instruction's size, or 0 if the bytes are none. Allocates nothing. */
size_t isa_weigh(const uint8_t *bytes, size_t available, struct instruction_weight *weight);

#endif
