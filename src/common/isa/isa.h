/* Decodes and prints machine instructions. Allocates nothing and keeps no state. */
#ifndef SONDE_ISA_ISA_H
#define SONDE_ISA_ISA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { ISA_TEXT_SIZE = 192 };

enum isa_syntax { ISA_SYNTAX_GNU, ISA_SYNTAX_INTEL };

enum isa_reference {
    ISA_REFERS_TO_NOTHING,
    ISA_REFERS_TO_CODE, /* a direct call or jump */
    ISA_REFERS_TO_DATA, /* memory at a fixed distance from the instruction */
};

struct instruction {
    uint64_t address;
    const uint8_t *bytes;
    size_t size;
    enum isa_reference reference;
    uint64_t target; /* the address referred to */
};

/* Reads the instruction at the start of `available` bytes, at least one, that lie at `address`.
 * If they start none it returns false, and the instruction is the bytes to skip. */
bool isa_decode(const uint8_t *bytes, size_t available, uint64_t address,
                struct instruction *instruction);

/* Bytes that are no instruction print as "(bad)". */
void isa_format(const struct instruction *instruction, enum isa_syntax syntax,
                char text[ISA_TEXT_SIZE]);

#endif
