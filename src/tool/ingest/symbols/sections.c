#include "tool/ingest/symbols/sections.h"

#include "common/base/alloc.h"

#include <dwarf.h>
#include <libdeflate.h>
#include <string.h>
#include <zstd.h>

enum {
    COMPRESSED_WITH_ZSTD = 2, /* ELFCOMPRESS_ZSTD, which glibc 2.36 lacks */
    GREATEST_RATIO = 1100,    /* just over deflate's limit; a greater claim is damage */
    LONGEST_FUNCTION = 1 << 20,
};

static bool is_debug(const char *name)
{
    return strncmp(name, ".debug_", strlen(".debug_")) == 0;
}

static bool is_needed(const char *name)
{
    static const char *const needed[] = {"info", "abbrev", "str",      "str_offsets", "line_str",
                                         "line", "addr",   "rnglists", "ranges",      "types"};

    for (size_t i = 0; is_debug(name) && i < COUNT_OF(needed); i++)
        if (strcmp(name + strlen(".debug_"), needed[i]) == 0)
            return true;
    return false;
}

uint64_t sections_expanded_size(const struct elf_file *file)
{
    uint64_t size = 0;
    GElf_Shdr header;
    GElf_Chdr compression;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (is_needed(elf_file_describe(file, section, &header)) &&
            gelf_getchdr(section, &compression))
            size += compression.ch_size;
    return size;
}

static bool decompress(uint32_t method, const void *from, size_t from_size, void *to, size_t size)
{
    if (method == COMPRESSED_WITH_ZSTD)
        return ZSTD_decompress(to, size, from, from_size) == size;
    if (method != ELFCOMPRESS_ZLIB)
        return false;
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    if (!decompressor)
        alloc_fail();
    enum libdeflate_result result =
        libdeflate_zlib_decompress(decompressor, from, from_size, to, size, NULL);
    libdeflate_free_decompressor(decompressor);
    return result == LIBDEFLATE_SUCCESS;
}

static bool expand(struct elf_file *file, Elf_Scn *section, GElf_Shdr *header)
{
    GElf_Chdr compression;
    Elf_Data *data = elf_getdata(section, NULL);
    size_t skip = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);

    if (!data || !gelf_getchdr(section, &compression) ||
        compression.ch_size / GREATEST_RATIO > data->d_size)
        return false;
    void *bytes = arena_alloc(&file->memory, compression.ch_size);
    if (!decompress(compression.ch_type, (char *)data->d_buf + skip, data->d_size - skip, bytes,
                    compression.ch_size))
        return false;
    data->d_buf = bytes;
    data->d_size = header->sh_size = compression.ch_size;
    data->d_type = ELF_T_BYTE;
    header->sh_flags &= ~(uint64_t)SHF_COMPRESSED;
    return true;
}

bool sections_expand(struct elf_file *file)
{
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        const char *name = elf_file_describe(file, section, &header);
        if (!is_debug(name) || !(header.sh_flags & SHF_COMPRESSED))
            continue;
        if (!is_needed(name))
            header.sh_type = SHT_NOBITS;
        else if (!expand(file, section, &header))
            return false;
        if (!gelf_update_shdr(section, &header))
            return false;
    }
    return true;
}

void sections_banish_discarded_lines(struct elf_file *file)
{
    static const uint8_t set_address_0[3 + sizeof(uint64_t)] = {0, 1 + sizeof(uint64_t),
                                                                DW_LNE_set_address};
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(elf_file_section(file, ".debug_line", &header), NULL);

    if (!data || !data->d_buf || !file->code.list.count ||
        file->code.list.items[0].low > LONGEST_FUNCTION)
        return;
    uint8_t *at = data->d_buf, *end = at + data->d_size;
    while ((at = memmem(at, (size_t)(end - at), set_address_0, sizeof set_address_0))) {
        at += sizeof set_address_0;
        at[-1] = 0x80; /* the address's highest byte */
    }
}
