#include "tool/ingest/symbols/references.h"

#include "common/isa/flow.h"

struct reference_scan references_in(const struct elf_file *file, uint64_t address, size_t size)
{
    size_t available;
    const uint8_t *bytes = elf_file_bytes(file, address, &available);

    return (struct reference_scan){bytes, size <= available ? size : 0, address};
}

bool references_next(struct reference_scan *scan, struct instruction *instruction)
{
    while (scan->size) {
        struct step step = isa_step(&(struct stretch){scan->address, scan->bytes, scan->size}, 0);
        scan->bytes += step.size;
        scan->size -= step.size;
        scan->address += step.size;
        if (!step.data && !step.target)
            continue;
        *instruction =
            (struct instruction){.address = step.address,
                                 .bytes = step.bytes,
                                 .size = step.size,
                                 .target = step.data ? step.data : step.target,
                                 .reference = step.data ? ISA_REFERS_TO_DATA : ISA_REFERS_TO_CODE};
        return true;
    }
    return false;
}
