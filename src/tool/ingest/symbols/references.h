/* Finds the instructions that name an address: calls, jumps and loads from a fixed place. */
#ifndef SONDE_SYMBOLS_REFERENCES_H
#define SONDE_SYMBOLS_REFERENCES_H

#include "common/isa/isa.h"
#include "tool/ingest/symbols/elf_file.h"

/* The code that is still to be searched. */
struct reference_scan {
    const uint8_t *bytes;
    size_t size;
    uint64_t address;
};

/* Empty unless the file holds all of the bytes. */
struct reference_scan references_in(const struct elf_file *file, uint64_t address, size_t size);
/* Moves past the next such instruction; false at the end. */
bool references_next(struct reference_scan *scan, struct instruction *instruction);

#endif
