#include "preload/dynamic.h"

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

static Elf64_Sym *dynamic_definition_after(const struct dynamic *object, const char *name,
                                           const Elf64_Sym *previous)
{
    uint32_t index = previous ? (uint32_t)(previous - object->symbols) : 0;

    while (object->symbols && object->strings && (index = chain_after(object, name, index))) {
        Elf64_Sym *symbol = &object->symbols[index];

        if (symbol->st_shndx != SHN_UNDEF && ELF64_ST_BIND(symbol->st_info) != STB_LOCAL &&
            strcmp(object->strings + symbol->st_name, name) == 0)
            return symbol;
    }
    return NULL;
}

static Elf64_Versym version_word(const struct dynamic *object, const Elf64_Sym *symbol)
{
    return object->versions ? object->versions[symbol - object->symbols] : VER_NDX_GLOBAL;
}

static const char *dynamic_version(const struct dynamic *object, const Elf64_Sym *symbol)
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
