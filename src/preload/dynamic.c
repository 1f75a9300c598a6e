#include "preload/dynamic.h"

#include "preload/loader_x86_64.h"

#include <gnu/lib-names.h>
#include <string.h>

enum { VERSION_IS_HIDDEN = 0x8000 };

/* The loader has added the bias to some entries, unless their section is read-only. */
static void *pointer_in(const struct link_map *map, const Elf64_Dyn *entry)
{
    Elf64_Addr value = entry->d_un.d_ptr;

    return (void *)(value < map->l_addr ? value + map->l_addr : value);
}

struct dynamic dynamic_of(const struct link_map *map)
{
    struct dynamic object = {.map = map, .soname = ""};
    const Elf64_Dyn *soname = NULL;

    for (const Elf64_Dyn *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_SONAME)
            soname = entry;
        else if (entry->d_tag == DT_STRTAB)
            object.strings = pointer_in(map, entry);
        else if (entry->d_tag == DT_SYMTAB)
            object.symbols = pointer_in(map, entry);
        else if (entry->d_tag == DT_GNU_HASH)
            object.gnu_hash = pointer_in(map, entry);
        else if (entry->d_tag == DT_HASH)
            object.sysv_hash = pointer_in(map, entry);
        else if (entry->d_tag == DT_VERSYM)
            object.versions = pointer_in(map, entry);
        else if (entry->d_tag == DT_VERDEF)
            object.version_names = pointer_in(map, entry);
    }
    if (soname && object.strings)
        object.soname = object.strings + soname->d_un.d_val;
    return object;
}

const struct link_map *dynamic_own_map(void)
{
    const struct link_map *map = _r_debug.r_map;

    while (map->l_ld != _DYNAMIC)
        map = map->l_next;
    return map;
}

bool dynamic_is_libc(const struct dynamic *object)
{
    return strcmp(object->soname, LIBC_SO) == 0;
}

struct dynamic dynamic_first_libc(const struct link_map *map)
{
    for (; map; map = map->l_next) {
        struct dynamic object = dynamic_of(map);

        if (dynamic_is_libc(&object))
            return object;
    }
    return (struct dynamic){0};
}

/* These two give the index that follows `previous` in the name's chain, or 0 at its end. */
static uint32_t gnu_chain_after(const uint32_t *table, const char *name, uint32_t previous)
{
    uint32_t bucket_count = table[0], first_hashed = table[1], filter_words = table[2];
    const uint32_t *buckets = table + 4 + 2 * (size_t)filter_words;
    uint32_t hash = 5381;

    if (previous)
        return buckets[bucket_count + previous - first_hashed] & 1 ? 0 : previous + 1;
    for (; *name; name++)
        hash = hash * 33 + (unsigned char)*name;
    return bucket_count ? buckets[hash % bucket_count] : 0;
}

static uint32_t sysv_chain_after(const uint32_t *table, const char *name, uint32_t previous)
{
    uint32_t bucket_count = table[0], hash = 0;
    const uint32_t *buckets = table + 2;

    if (previous)
        return buckets[bucket_count + previous];
    for (; *name; name++) {
        hash = (hash << 4) + (unsigned char)*name;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    return bucket_count ? buckets[hash % bucket_count] : 0;
}

static uint32_t chain_after(const struct dynamic *object, const char *name, uint32_t previous)
{
    if (object->gnu_hash)
        return gnu_chain_after(object->gnu_hash, name, previous);
    return object->sysv_hash ? sysv_chain_after(object->sysv_hash, name, previous) : 0;
}

Elf64_Sym *dynamic_definition_after(const struct dynamic *object, const char *name,
                                    const Elf64_Sym *previous)
{
    uint32_t index = previous ? (uint32_t)(previous - object->symbols) : 0;

    while (object->symbols && object->strings && (index = chain_after(object, name, index))) {
        Elf64_Sym *symbol = &object->symbols[index];

        if (symbol->st_shndx != SHN_UNDEF && ELF64_ST_BIND(symbol->st_info) != STB_LOCAL &&
            strcmp(dynamic_name(object, symbol), name) == 0)
            return symbol;
    }
    return NULL;
}

static Elf64_Versym version_word(const struct dynamic *object, const Elf64_Sym *symbol)
{
    return object->versions ? object->versions[symbol - object->symbols] : VER_NDX_GLOBAL;
}

const char *dynamic_version(const struct dynamic *object, const Elf64_Sym *symbol)
{
    unsigned index = version_word(object, symbol) & ~VERSION_IS_HIDDEN;
    const char *place = (const char *)object->version_names;

    while (place && index > VER_NDX_GLOBAL) {
        const Elf64_Verdef *version = (const Elf64_Verdef *)place;

        if (version->vd_ndx == index)
            return object->strings + ((const Elf64_Verdaux *)(place + version->vd_aux))->vda_name;
        place = version->vd_next ? place + version->vd_next : NULL;
    }
    return "";
}

Elf64_Sym *dynamic_find(const struct dynamic *object, const char *name, const char *version)
{
    Elf64_Sym *usual = NULL;

    for (Elf64_Sym *symbol = NULL; (symbol = dynamic_definition_after(object, name, symbol));) {
        if (version[0] && strcmp(dynamic_version(object, symbol), version) == 0)
            return symbol;
        if (!(version_word(object, symbol) & VERSION_IS_HIDDEN))
            usual = symbol;
    }
    return usual;
}

/* The GNU table gives no count: its last chain ends at the last symbol. */
static uint32_t symbol_count(const struct dynamic *object)
{
    const uint32_t *table = object->gnu_hash;
    uint32_t last = 0;

    if (!table)
        return object->sysv_hash ? object->sysv_hash[1] : 0;
    const uint32_t *buckets = table + 4 + 2 * (size_t)table[2];
    for (uint32_t i = 0; i < table[0]; i++)
        last = buckets[i] > last ? buckets[i] : last;
    while (last && gnu_chain_after(table, NULL, last))
        last++;
    return last + 1;
}

void dynamic_each_function(const struct dynamic *object, function_visitor *visit, void *context)
{
    for (uint32_t i = 1, count = symbol_count(object); i < count; i++) {
        Elf64_Sym *symbol = &object->symbols[i];

        if (symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC)
            visit(object, symbol, context);
    }
}

Elf64_Dyn *dynamic_entry(const struct link_map *map, Elf64_Sxword tag)
{
    for (Elf64_Dyn *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry;
    return NULL;
}

static size_t number_of(const struct link_map *map, Elf64_Sxword tag)
{
    const Elf64_Dyn *entry = dynamic_entry(map, tag);

    return entry ? entry->d_un.d_val : 0;
}

void dynamic_each_slot(const struct dynamic *object, slot_visitor *visit, void *context)
{
    const struct link_map *map = object->map;
    const struct {
        const Elf64_Dyn *start;
        size_t first, size;
    } tables[] = {
        {dynamic_entry(map, DT_RELA), number_of(map, DT_RELACOUNT), number_of(map, DT_RELASZ)},
        {dynamic_entry(map, DT_JMPREL), 0, number_of(map, DT_PLTRELSZ)},
    };

    for (size_t t = 0; t < sizeof tables / sizeof *tables; t++) {
        const Elf64_Rela *list = tables[t].start ? pointer_in(map, tables[t].start) : NULL;

        for (size_t i = tables[t].first; list && i < tables[t].size / sizeof *list; i++)
            if (relocation_gives_address(&list[i]))
                visit(object, &object->symbols[ELF64_R_SYM(list[i].r_info)],
                      (void **)(map->l_addr + list[i].r_offset), context);
    }
}
