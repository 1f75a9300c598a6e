#include "tool/ingest/symbols/linkage.h"

#include "tool/ingest/symbols/references.h"
#include "tool/ingest/symbols/stub_x86_64.h"

#include <string.h>

static void read_slots(struct linkage *linkage, const struct elf_file *file, Elf_Scn *section,
                       const GElf_Shdr *header, const struct symbol_table *symbols)
{
    Elf_Data *relocations = elf_getdata(section, NULL);
    Elf_Scn *imports = elf_getscn(file->elf, header->sh_link);
    Elf_Data *import_data = elf_getdata(imports, NULL);
    GElf_Shdr import_header;
    GElf_Rela relocation;
    GElf_Sym import;

    for (int i = 0; relocations && gelf_getrela(relocations, i, &relocation); i++) {
        int index = (int)GELF_R_SYM(relocation.r_info);
        const char *name = NULL;
        if (index && gelf_getsym(import_data, index, &import) &&
            gelf_getshdr(imports, &import_header)) {
            name = elf_strptr(file->elf, import_header.sh_link, import.st_name);
        } else if (!index && (header->sh_flags & SHF_INFO_LINK)) {
            /* An indirect function of this object, known by the address of its resolver. */
            const struct elf_symbol *own = symbol_table_find(symbols, relocation.r_addend);
            name = own && own->address == (uint64_t)relocation.r_addend ? own->name : NULL;
        }
        if (name && *name) {
            map_set(&linkage->slots, relocation.r_offset, (uint32_t)linkage->names.count);
            VEC_PUSH(&linkage->names, name);
        }
    }
}

static void read_stubs(struct linkage *linkage, const struct elf_file *file,
                       const GElf_Shdr *header)
{
    struct reference_scan scan = references_in(file, header->sh_addr, header->sh_size);
    struct instruction jump;
    struct span *previous = NULL;
    uint64_t end = header->sh_addr + header->sh_size;

    while (references_next(&scan, &jump)) {
        if (jump.reference != ISA_REFERS_TO_DATA)
            continue;
        uint64_t low = jump.address - jump.address % STUB_ALIGNMENT, high = low + LONGEST_STUB;
        if (previous && previous->high > low)
            previous->high = low;
        uint32_t name = map_find(&linkage->slots, jump.target);
        if (name == NONE)
            continue;
        spans_add(&linkage->stubs, low, high < end ? high : end, name);
        previous = linkage->stubs.list.count ? VEC_LAST(&linkage->stubs.list) : NULL;
    }
}

void linkage_read(struct linkage *linkage, const struct elf_file *file,
                  const struct symbol_table *symbols)
{
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA &&
            (header.sh_flags & SHF_ALLOC))
            read_slots(linkage, file, section, &header, symbols);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        const char *name = elf_file_describe(file, section, &header);
        if (strncmp(name, ".plt", strlen(".plt")) == 0 || strcmp(name, ".iplt") == 0)
            read_stubs(linkage, file, &header);
    }
    spans_finish(&linkage->stubs);
}

void linkage_free(struct linkage *linkage)
{
    VEC_FREE(&linkage->names);
    map_free(&linkage->slots);
    spans_free(&linkage->stubs);
}
