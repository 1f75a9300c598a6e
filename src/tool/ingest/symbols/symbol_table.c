#include "tool/ingest/symbols/symbol_table.h"

#include "common/base/alloc.h"
#include "tool/ingest/symbols/address_sort.h"
#include "tool/ingest/symbols/mini_debug.h"
#include "tool/ingest/symbols/names.h"

#include <string.h>

enum { VERSION_HIDDEN = 0x8000 };

static Elf_Scn *section_of_type(const struct elf_file *file, uint32_t type, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; file->elf && (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, header) && header->sh_type == type)
            return section;
    return NULL;
}

/* Kept only for old programs, as cfree is beside free. */
static bool is_obsolete(const char *name, Elf_Data *versions, int index)
{
    GElf_Versym version;
    const char *at = strchr(name, '@');

    if (at)
        return at[1] != '@';
    return versions && gelf_getversym(versions, index, &version) && (version & VERSION_HIDDEN);
}

static bool is_code(const struct elf_file *file, const GElf_Sym *symbol)
{
    int type = GELF_ST_TYPE(symbol->st_info);

    return (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE) &&
           symbol->st_shndx != SHN_UNDEF && symbol->st_shndx != SHN_ABS &&
           spans_find(&file->code, symbol->st_value);
}

static bool is_variable(const GElf_Sym *symbol)
{
    return GELF_ST_TYPE(symbol->st_info) == STT_OBJECT && symbol->st_shndx != SHN_UNDEF &&
           symbol->st_shndx != SHN_ABS;
}

static bool read_section(struct symbol_table *table, const struct elf_file *file, uint32_t type)
{
    GElf_Shdr header = {0}, version_header;
    GElf_Sym symbol;
    Elf_Data *data = elf_getdata(section_of_type(file, type, &header), NULL), *versions = NULL;
    uint32_t scope = SCOPE_GLOBAL;

    if (type == SHT_DYNSYM)
        versions = elf_getdata(section_of_type(file, SHT_GNU_versym, &version_header), NULL);
    for (int i = 1; data && gelf_getsym(data, i, &symbol); i++) {
        bool is_file = GELF_ST_TYPE(symbol.st_info) == STT_FILE;
        if (!is_file && !(table->has_variables ? is_variable(&symbol) : is_code(file, &symbol)))
            continue;
        const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);
        bool named = name && *name, is_local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL;
        /* The linker lists the globals that it has hidden under a file with no name. */
        if (is_file)
            scope = named ? (uint32_t)i : SCOPE_GLOBAL;
        else if (named)
            VEC_PUSH(&table->symbols,
                     (struct elf_symbol){.name = name,
                                         .address = symbol.st_value,
                                         .size = symbol.st_size,
                                         .scope = is_local ? scope : SCOPE_GLOBAL,
                                         .is_local = is_local,
                                         .is_weak = GELF_ST_BIND(symbol.st_info) == STB_WEAK,
                                         .is_obsolete = is_obsolete(name, versions, i),
                                         .is_label = GELF_ST_TYPE(symbol.st_info) == STT_NOTYPE});
    }
    return table->symbols.count > 0;
}

static bool is_better_alias(const struct elf_symbol *a, const struct elf_symbol *b)
{
    const int preferences[] = {
        COMPARE(!a->size, !b->size),
        COMPARE(a->is_label, b->is_label),
        COMPARE(name_obscurity(a->name), name_obscurity(b->name)),
        COMPARE(a->is_local, b->is_local),
        COMPARE(a->is_obsolete, b->is_obsolete),
        COMPARE(a->is_weak, b->is_weak), /* strchr, not index */
        COMPARE(strcspn(a->name, "@"), strcspn(b->name, "@")),
    };

    for (size_t i = 0; i < COUNT_OF(preferences); i++)
        if (preferences[i])
            return preferences[i] < 0;
    return strcmp(a->name, b->name) < 0;
}

static void keep_best_aliases(struct symbol_table *table)
{
    struct elf_symbol *symbols = table->symbols.items;
    size_t kept = 0;

    address_sort(symbols, table->symbols.count, sizeof *symbols,
                 offsetof(struct elf_symbol, address));
    for (size_t i = 0; i < table->symbols.count; i++) {
        if (!kept || symbols[kept - 1].address != symbols[i].address)
            symbols[kept++] = symbols[i];
        else if (is_better_alias(&symbols[i], &symbols[kept - 1]))
            symbols[kept - 1] = symbols[i];
    }
    table->symbols.count = kept;
}

void symbol_table_read(struct symbol_table *table, const struct elf_file *file,
                       const struct elf_file *debug)
{
    table->is_full =
        read_section(table, debug, SHT_SYMTAB) || read_section(table, file, SHT_SYMTAB);
    if (!table->is_full) {
        mini_debug_open(file, &table->mini_debug);
        table->is_full = read_section(table, &table->mini_debug, SHT_SYMTAB);
        read_section(table, file, SHT_DYNSYM);
    }
    keep_best_aliases(table);
    for (size_t i = 0; i < table->symbols.count; i++) {
        const struct elf_symbol *symbol = &table->symbols.items[i];
        spans_add(&table->extents, symbol->address, symbol->address + symbol->size, (uint32_t)i);
    }
    spans_finish(&table->extents);
}

void symbol_table_read_variables(struct symbol_table *table, const struct elf_file *file,
                                 const struct elf_file *debug)
{
    table->has_variables = true;
    symbol_table_read(table, file, debug);
}

const struct elf_symbol *symbol_table_find(const struct symbol_table *table, uint64_t address)
{
    const struct span *span = spans_find(&table->extents, address);

    return span ? &table->symbols.items[span->value] : NULL;
}

const struct elf_symbol *symbol_table_before(const struct symbol_table *table, uint64_t address,
                                             uint64_t *next)
{
    size_t low = 0, high = table->symbols.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (table->symbols.items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    *next = low < table->symbols.count ? table->symbols.items[low].address : UINT64_MAX;
    return low ? &table->symbols.items[low - 1] : NULL;
}

static char *scoped_name(uint32_t scope, const char *name)
{
    return alloc_format("%u %.*s", scope, (int)name_source_length(name), name);
}

static bool has_original(const struct symbol_table *table, uint32_t scope, const char *name)
{
    char *key = scoped_name(scope, name);
    bool found = bytes_map_find(&table->originals, key, strlen(key)) != NONE;

    free(key);
    return found;
}

uint32_t symbol_table_source_scope(struct symbol_table *table, const struct elf_symbol *symbol)
{
    if (symbol->scope == SCOPE_GLOBAL || !name_is_clone(symbol->name))
        return symbol->scope;
    if (!table->originals.count) {
        VEC_EACH(other, &table->symbols) {
            if (name_is_clone(other->name))
                continue;
            char *key = scoped_name(other->scope, other->name);
            bytes_map_intern(&table->originals, key, strlen(key), 0);
            free(key);
        }
    }
    if (!has_original(table, symbol->scope, symbol->name) &&
        has_original(table, SCOPE_GLOBAL, symbol->name))
        return SCOPE_GLOBAL;
    return symbol->scope;
}

void symbol_table_free(struct symbol_table *table)
{
    VEC_FREE(&table->symbols);
    spans_free(&table->extents);
    bytes_map_free(&table->originals);
    elf_file_close(&table->mini_debug);
}
