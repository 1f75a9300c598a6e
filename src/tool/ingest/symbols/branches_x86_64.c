#include "tool/ingest/symbols/branches.h"

#include <Zydis/Zydis.h>

const size_t branch_stub_size = 16;

static bool is_branch(const ZydisDecodedInstruction *instruction)
{
    ZydisInstructionCategory category = instruction->meta.category;

    return category == ZYDIS_CATEGORY_CALL || category == ZYDIS_CATEGORY_COND_BR ||
           category == ZYDIS_CATEGORY_UNCOND_BR;
}

bool branch_next(struct branch_scan *scan, struct branch *branch)
{
    ZydisDecoder decoder;
    uint64_t start = scan->address;

    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    while (scan->size) {
        ZydisDecodedInstruction instruction;
        bool valid = ZYAN_SUCCESS(
            ZydisDecoderDecodeInstruction(&decoder, NULL, scan->bytes, scan->size, &instruction));
        size_t length = valid ? instruction.length : 1;

        scan->bytes += length;
        scan->size -= length;
        scan->address += length;
        if (valid && is_branch(&instruction) &&
            (instruction.attributes & ZYDIS_ATTRIB_IS_RELATIVE)) {
            bool direct = instruction.raw.imm[0].is_relative;
            int64_t distance = direct ? instruction.raw.imm[0].value.s : instruction.raw.disp.value;
            *branch = (struct branch){start, scan->address + (uint64_t)distance, !direct};
            return true;
        }
        if (!valid || instruction.mnemonic != ZYDIS_MNEMONIC_ENDBR64)
            start = scan->address;
    }
    return false;
}
