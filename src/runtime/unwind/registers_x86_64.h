/* The x86-64 registers that a walk follows, by their DWARF numbers. */
#ifndef SONDE_UNWIND_REGISTERS_X86_64_H
#define SONDE_UNWIND_REGISTERS_X86_64_H

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

enum { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8, R9, R10, R11, R12, R13, R14, R15, RIP };

enum {
    STACK_POINTER = RSP,
    FRAME_POINTER = RBP,
    PROGRAM_COUNTER = RIP,
    REGISTER_COUNT = RIP + 1,
    ALL_REGISTERS = (1 << REGISTER_COUNT) - 1,
    CALLEE_SAVED_COUNT = 6,
    CALLEE_SAVED = 1 << RBX | 1 << RBP | 1 << R12 | 1 << R13 | 1 << R14 | 1 << R15,
    ALWAYS_KNOWN = 1 << RSP | 1 << RIP,
    WORD_BYTES = 8,
};

struct registers {
    uint64_t value[REGISTER_COUNT];
    uint32_t known; /* a bit for each value that can be trusted */
};

static inline bool register_known(const struct registers *registers, uint64_t number)
{
    return number < REGISTER_COUNT && (registers->known >> number & 1);
}

static inline unsigned callee_saved_register(unsigned index)
{
    static const uint8_t numbers[CALLEE_SAVED_COUNT] = {RBX, RBP, R12, R13, R14, R15};

    return numbers[index];
}

static inline void registers_from_context(struct registers *registers, const ucontext_t *context)
{
    static const uint8_t places[REGISTER_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};

    for (unsigned number = 0; number < REGISTER_COUNT; number++)
        registers->value[number] = context->uc_mcontext.gregs[places[number]];
    registers->known = ALL_REGISTERS;
}

/* The registers at this point of the function that it is written in. */
__attribute__((always_inline)) static inline void registers_capture(struct registers *registers)
{
    __asm__ volatile("mov %%rbx, 3*8(%1)\n\t"
                     "mov %%rbp, 6*8(%1)\n\t"
                     "mov %%rsp, 7*8(%1)\n\t"
                     "mov %%r12, 12*8(%1)\n\t"
                     "mov %%r13, 13*8(%1)\n\t"
                     "mov %%r14, 14*8(%1)\n\t"
                     "mov %%r15, 15*8(%1)\n"
                     "1:\tlea 1b(%%rip), %%rax\n\t"
                     "mov %%rax, 16*8(%1)"
                     : "=m"(registers->value)
                     : "D"(registers->value)
                     : "rax");
    registers->known = CALLEE_SAVED | ALWAYS_KNOWN;
}

#endif
