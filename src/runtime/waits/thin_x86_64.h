/* Tells a function that does little after a call, and so returns with the lock that it took. */
#ifndef SONDE_WAITS_THIN_X86_64_H
#define SONDE_WAITS_THIN_X86_64_H

#include "runtime/unwind/memory.h"

/* Looks for `leave; ret` or `pop %rbp; ret`. A false match only makes a chain longer. */
static inline bool returns_within(uintptr_t address, size_t bytes)
{
    enum { LEAVE = 0xc9, POP_RBP = 0x5d, RET = 0xc3 };
    struct memory memory;

    memory_init(&memory, (struct stack_bounds){0}, 0);
    for (size_t i = 0; i < bytes && memory_readable(&memory, address + i, 2); i++) {
        const uint8_t *code = (const uint8_t *)(address + i);
        if ((code[0] == LEAVE || code[0] == POP_RBP) && code[1] == RET)
            return true;
    }
    return false;
}

#endif
