/* The general registers, numbered as instructions encode them. */
#ifndef SONDE_EXACT_REGISTERS_X86_64_H
#define SONDE_EXACT_REGISTERS_X86_64_H

enum reg {
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15,
    REGISTERS
};

#define REGISTER_BIT(reg) (1U << (reg))

#endif
