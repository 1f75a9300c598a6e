/* Moves from one frame to its caller. */
#ifndef SONDE_UNWIND_STEP_H
#define SONDE_UNWIND_STEP_H

#include "runtime/unwind/registers_x86_64.h"
#include "runtime/unwind/rule.h"

/* A walk's place on the stack. */
struct position {
    struct registers registers;
    struct memory memory;
    bool is_return; /* the program counter is a return address, not an interrupted instruction */
    bool is_guess;  /* some step so far had no table to go by */
    unsigned jumps; /* steps that did not go up the stack */
};

enum step { STEP_CALLER, STEP_ROOT, STEP_LOST };

/* For RULE_SIMPLE and the traced rules. */
__attribute__((always_inline)) static inline enum step step_simple(struct position *at, rule simple)
{
    struct registers *registers = &at->registers;
    uint32_t known = registers->known, saves = rule_saves(simple);

    if (!(known >> rule_base(simple) & 1))
        return STEP_LOST;

    uint64_t cfa = registers->value[rule_base(simple)] + rule_offset(simple);
    uint64_t return_slot = cfa - WORD_BYTES;

    if (cfa <= registers->value[STACK_POINTER] ||
        !memory_read(&at->memory, return_slot, &registers->value[PROGRAM_COUNTER]))
        return STEP_LOST;
    known = (known & CALLEE_SAVED) | ALWAYS_KNOWN;
#pragma GCC unroll 8
    for (unsigned i = 0; i < CALLEE_SAVED_COUNT; i++, saves >>= SAVE_BITS) {
        unsigned number = callee_saved_register(i), save = saves & SAVE_LOST;

        if (save == 0)
            continue;
        if (save != SAVE_LOST &&
            memory_read(&at->memory, return_slot - save * WORD_BYTES, &registers->value[number]))
            known |= 1U << number;
        else
            known &= ~(1U << number);
    }
    registers->value[STACK_POINTER] = cfa;
    registers->known = known;
    at->is_return = true;
    return STEP_CALLER;
}

/* For any rule. `loaded` holds the code, or is NULL if it is generated. */
enum step step_by_rule(struct position *at, rule how, const struct loaded *loaded);

#endif
