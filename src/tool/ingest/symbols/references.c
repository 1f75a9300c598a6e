#include "tool/ingest/symbols/references.h"

struct reference_scan references_in(const struct elf_file *file, uint64_t address, size_t size)
{
    size_t available;
    const uint8_t *bytes = elf_file_bytes(file, address, &available);

    return (struct reference_scan){bytes, size <= available ? size : 0, address};
}

bool references_next(struct reference_scan *scan, struct instruction *instruction)
{
    while (scan->size) {
        isa_decode(scan->bytes, scan->size, scan->address, instruction);
        scan->bytes += instruction->size;
        scan->size -= instruction->size;
        scan->address += instruction->size;
        if (instruction->reference != ISA_REFERS_TO_NOTHING)
            return true;
    }
    return false;
}
