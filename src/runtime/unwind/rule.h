/* How to get from a frame to its caller, in one word. */
#ifndef SONDE_UNWIND_RULE_H
#define SONDE_UNWIND_RULE_H

#include "runtime/unwind/loaded.h"
#include "runtime/unwind/registers_x86_64.h"

enum rule_kind {
    RULE_SIMPLE,          /* CFA = base + offset; the return address and saves lie just under it */
    RULE_TRACED,          /* the same, worked out from the machine code */
    RULE_TRACED_NO_STACK, /* as RULE_TRACED, but the CFA only bounds the caller's stack pointer */
    RULE_OTHER_STACK,     /* as RULE_SIMPLE, but the caller's frame may lie anywhere */
    RULE_TABLE,           /* run the table entry that is `offset` bytes into the tables */
    RULE_THROWING,        /* as RULE_TABLE, in a throw that is overwriting this frame */
    RULE_ROOT,            /* there is no caller */
    RULE_COROUTINE_ROOT,  /* the same, and the address was planted, not left by a call */
    RULE_SIGNAL_RETURN,   /* `base` points to a signal's context */
    RULE_CONTEXT_SWITCH,  /* halfway through loading the context that `base` points to */
    RULE_AFTER_CLONE,     /* the root if `base` holds 0, else a function with no frame */
    RULE_LOST,            /* code whose frame is sure to mislead */
    RULE_UNKNOWN,         /* code, but nothing says how to leave it */
    RULE_NOT_A_CALL_SITE, /* the supposed return address is none */
};

/* A save is 0 for a register that keeps its value, or its distance in words under the return
 * address, or SAVE_LOST. */
enum { SAVE_BITS = 4, SAVE_LOST = (1 << SAVE_BITS) - 1 };

/* From the low end: kind (4 bits), base register (4), six saves (24), signed offset (32). */
typedef uint64_t rule;

static inline rule rule_make(enum rule_kind kind, unsigned base, int32_t offset, uint32_t saves)
{
    return kind | base << 4 | saves << 8 | (uint64_t)offset << 32;
}

static inline rule rule_of_kind(enum rule_kind kind)
{
    return rule_make(kind, 0, 0, 0);
}

static inline enum rule_kind rule_kind(rule packed)
{
    return packed & 0xf;
}

static inline unsigned rule_base(rule packed)
{
    return packed >> 4 & 0xf;
}

static inline uint32_t rule_saves(rule packed)
{
    return (uint32_t)packed >> 8;
}

static inline int32_t rule_offset(rule packed)
{
    return (int32_t)(packed >> 32);
}

/* The save for a register that is stored at CFA + `offset`. */
static inline uint32_t rule_save_at(int64_t offset)
{
    int64_t words = -(offset / 8) - 1;

    return offset % 8 == 0 && words > 0 && words < SAVE_LOST ? words : SAVE_LOST;
}

/* The saves of a frame that loses all but the frame pointer. That is unchanged, or else saved just
 * under the return address. */
static inline uint32_t rule_only_frame_pointer(bool is_saved)
{
    uint32_t saves = 0;

    for (unsigned i = 0; i < CALLEE_SAVED_COUNT; i++)
        saves |= (callee_saved_register(i) == FRAME_POINTER ? (unsigned)is_saved : SAVE_LOST)
                 << i * SAVE_BITS;
    return saves;
}

/* Works out the rule for `pc`, which is a return address or else where the code was interrupted.
 * The rule depends on nothing but the code and its tables. */
rule rule_for_object(const struct loaded *loaded, uintptr_t pc, bool is_return,
                     struct memory *memory);

/* The same for generated code. */
rule rule_for_generated(uintptr_t pc, bool is_return, struct memory *memory);

#endif
