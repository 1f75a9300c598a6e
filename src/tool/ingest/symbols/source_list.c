#include "tool/ingest/symbols/source_list.h"

#include "tool/ingest/symbols/catalog.h"
#include "tool/ingest/symbols/elf_file.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

/* libdw reads all the debug sections, and runs each unit's line program. */
enum { NS_PER_BYTE = 2, NS_PER_LINE_BYTE = 60, COMPRESSION = 8 };

uint64_t source_list_cost(int file)
{
    struct elf_file object = {.elf = elf_begin(file, ELF_C_READ, NULL)};
    struct stat status;
    GElf_Shdr lines;
    uint64_t cost_ns = 0;

    if (object.elf && elf_file_section(&object, ".debug_line", &lines) && fstat(file, &status) == 0)
        cost_ns = (lines.sh_size * NS_PER_LINE_BYTE + (uint64_t)status.st_size * NS_PER_BYTE) *
                  (lines.sh_flags & SHF_COMPRESSED ? COMPRESSION : 1);
    elf_end(object.elf);
    return cost_ns;
}

void source_list_visit(int file, void (*visit)(void *context, const char *path), void *context)
{
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    Dwarf *dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
    struct bytes_map seen = {0};
    Dwarf_Die top;

    for (Dwarf_CU *unit = NULL;
         dwarf && dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &top, NULL) == 0;) {
        Dwarf_Attribute attribute;
        const char *folder = dwarf_formstring(dwarf_attr(&top, DW_AT_comp_dir, &attribute));
        Dwarf_Files *files;
        size_t count = 0;

        if (dwarf_getsrcfiles(&top, &files, &count) != 0)
            continue;
        for (size_t i = 0; i < count; i++) {
            const char *name = dwarf_filesrc(files, i, NULL, NULL);
            char *path = catalog_whole_path(folder, name ? name : "");
            uint32_t fresh = (uint32_t)seen.count;

            if (*path == '/' && bytes_map_intern(&seen, path, strlen(path), fresh) == fresh)
                visit(context, path);
            free(path);
        }
    }
    bytes_map_free(&seen);
    dwarf_end(dwarf);
    elf_end(elf);
}
