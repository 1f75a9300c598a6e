/* Finds the calls and jumps in machine code. Each CPU has its own implementation. */
#ifndef SONDE_SYMBOLS_BRANCHES_H
#define SONDE_SYMBOLS_BRANCHES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The code that is still to be searched. */
struct branch_scan {
    const uint8_t *bytes;
    size_t size;
    uint64_t address;
};

struct branch {
    uint64_t address; /* of the instruction, or of the landing pad just before it */
    uint64_t target;
    bool through_slot; /* `target` is where the destination's address is kept */
};

/* The most bytes that one stub of a procedure linkage table takes. */
extern const size_t branch_stub_size;

/* Moves past the next call or jump whose target is in the instruction; false at the end. */
bool branch_next(struct branch_scan *scan, struct branch *branch);

#endif
