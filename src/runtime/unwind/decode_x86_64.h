/* Splits x86-64 machine code into instructions: their lengths and plain operands, no more. */
#ifndef SONDE_UNWIND_DECODE_X86_64_H
#define SONDE_UNWIND_DECODE_X86_64_H

#include "runtime/unwind/memory.h"

enum {
    LONGEST_INSTRUCTION = 15,
    OPCODE_0F = 0x100,    /* added to the second byte of a two-byte opcode */
    OPCODE_OTHER = 0x200, /* a three-byte or vector opcode */
    BASE_RIP = 16,
    BASE_OTHER = 17, /* an address with an index, a segment or no base */
};

/* Registers have the numbers of the machine code here, not DWARF's. */
struct instruction {
    int64_t immediate;
    int32_t displacement;
    uint16_t opcode;
    uint8_t length;
    uint8_t reg;  /* ModRM's register or sub-opcode */
    uint8_t base; /* ModRM's other register, its address's base, or the register in the opcode */
    bool in_memory, is_64_bit, is_16_bit, has_rex;
};

/* False if the bytes are unreadable or are no instruction of a user's program. */
bool decode_at(uintptr_t pc, struct memory *memory, struct instruction *instruction);

#endif
