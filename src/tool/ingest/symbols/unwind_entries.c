#include "tool/ingest/symbols/unwind_entries.h"

#include "common/base/map.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

enum { FORMAT_BITS = 0x0f, BASE_BITS = 0x70 };

struct cursor {
    const uint8_t *at, *end;
};

/* Reads a number in one of the fixed-size pointer formats, which are all that linkers write. */
static bool read_encoded(struct cursor *cursor, uint8_t encoding, uint64_t *value)
{
    static const uint8_t sizes[8] = {[DW_EH_PE_absptr] = sizeof(void *),
                                     [DW_EH_PE_udata2] = 2,
                                     [DW_EH_PE_udata4] = 4,
                                     [DW_EH_PE_udata8] = 8};
    int size = sizes[encoding & FORMAT_BITS & ~DW_EH_PE_signed];

    if (!size || cursor->end - cursor->at < size)
        return false;
    *value = 0;
    memcpy(value, cursor->at, (size_t)size);
    cursor->at += size;
    if ((encoding & DW_EH_PE_signed) && size < 8 && *value >> (size * 8 - 1))
        *value |= UINT64_MAX << (size * 8);
    return true;
}

/* `here` is the address at which the cursor's next byte is loaded. */
static bool read_address(struct cursor *cursor, uint8_t encoding, uint64_t here, uint64_t *address)
{
    if (!read_encoded(cursor, encoding, address))
        return false;
    if ((encoding & BASE_BITS) != DW_EH_PE_pcrel)
        return (encoding & BASE_BITS) == DW_EH_PE_absptr;
    *address += here;
    return true;
}

/* How the entries that share this CIE write their addresses. */
static uint8_t address_encoding(const Dwarf_CIE *cie)
{
    uint64_t personality;

    if (cie->augmentation[0] != 'z' || !cie->augmentation_data)
        return DW_EH_PE_absptr;
    struct cursor data = {cie->augmentation_data,
                          cie->augmentation_data + cie->augmentation_data_size};
    for (const char *letter = cie->augmentation + 1; *letter && data.at < data.end; letter++) {
        if (!strchr("RLP", *letter))
            continue;
        uint8_t encoding = *data.at++;
        if (*letter == 'R')
            return encoding;
        if (*letter == 'P' && !read_encoded(&data, encoding, &personality))
            return DW_EH_PE_omit;
    }
    return DW_EH_PE_absptr;
}

/* The address of .eh_frame and a bound on its size. Its header leads to it even in a file that
 * has lost its section table. */
static uint64_t find_table(const struct elf_file *file, size_t *size)
{
    enum { POINTER_OFFSET = 4 };
    GElf_Shdr section;
    size_t available;
    uint64_t address, header = elf_file_segment_address(file, PT_GNU_EH_FRAME);

    if (elf_file_section(file, ".eh_frame", &section)) {
        *size = section.sh_size;
        return section.sh_addr;
    }
    const uint8_t *bytes = elf_file_bytes(file, header, &available);
    if (!header || available < POINTER_OFFSET)
        return 0;
    struct cursor cursor = {bytes + POINTER_OFFSET, bytes + available};
    *size = SIZE_MAX;
    return read_address(&cursor, bytes[1], header + POINTER_OFFSET, &address) ? address : 0;
}

void unwind_entries_read(const struct elf_file *file, struct spans *entries)
{
    size_t size, available;
    uint64_t table = find_table(file, &size);
    const uint8_t *bytes = table ? elf_file_bytes(file, table, &available) : NULL;

    if (!bytes)
        return;
    Elf_Data data = {.d_buf = (void *)bytes, .d_size = size < available ? size : available};
    const unsigned char *ident = (const unsigned char *)elf_getident(file->elf, NULL);
    struct map encodings = {0};
    Dwarf_CFI_Entry entry;

    for (Dwarf_Off at = 0, next; dwarf_next_cfi(ident, &data, true, at, &next, &entry) == 0;
         at = next) {
        if (dwarf_cfi_cie_p(&entry)) {
            map_set(&encodings, at, address_encoding(&entry.cie));
            continue;
        }
        uint32_t encoding = map_find(&encodings, entry.fde.CIE_pointer);
        struct cursor cursor = {entry.fde.start, entry.fde.end};
        uint64_t low, length, here = table + (uint64_t)(cursor.at - bytes);
        if (encoding != NONE && read_address(&cursor, encoding, here, &low) &&
            read_encoded(&cursor, encoding, &length))
            spans_add(entries, low, low + length, 0);
    }
    map_free(&encodings);
    spans_finish(entries);
}
