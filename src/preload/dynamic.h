/* Reads the dynamic sections and symbol tables of loaded objects. Unlike dlsym it takes no lock and
 * leaves dlerror alone, so it works in a signal handler, after a fork and inside the loader. */
#ifndef SONDE_PRELOAD_DYNAMIC_H
#define SONDE_PRELOAD_DYNAMIC_H

#include <link.h>
#include <stdbool.h>

struct dynamic {
    const struct link_map *map;
    const char *soname; /* "" if it has none */
    const char *strings;
    Elf64_Sym *symbols;
    const uint32_t *gnu_hash, *sysv_hash;
    const Elf64_Versym *versions;
    const Elf64_Verdef *version_names;
};

struct dynamic dynamic_of(const struct link_map *map);

/* The library that this code is part of. */
const struct link_map *dynamic_own_map(void);

bool dynamic_is_libc(const struct dynamic *object);

/* The definition that has `version`, else the default one, else NULL. `version` may be empty. */
Elf64_Sym *dynamic_find(const struct dynamic *object, const char *name, const char *version);

static inline void *dynamic_address(const struct dynamic *object, const Elf64_Sym *symbol)
{
    return (void *)(object->map->l_addr + symbol->st_value);
}

#endif
