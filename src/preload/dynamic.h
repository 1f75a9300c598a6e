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
/* The C library of the list that starts at `map`. Its `map` is NULL if there is none. */
struct dynamic dynamic_first_libc(const struct link_map *map);

/* The object's next definition of `name`, in any version; its first if `previous` is NULL. */
Elf64_Sym *dynamic_definition_after(const struct dynamic *object, const char *name,
                                    const Elf64_Sym *previous);

/* The definition that has `version`, else the default one, else NULL. `version` may be empty. */
Elf64_Sym *dynamic_find(const struct dynamic *object, const char *name, const char *version);

/* The version of a definition; "" if it has none. */
const char *dynamic_version(const struct dynamic *object, const Elf64_Sym *symbol);

/* Calls `visit` for each function that the object defines, but those chosen by a resolver. */
typedef void function_visitor(const struct dynamic *object, Elf64_Sym *symbol, void *context);
void dynamic_each_function(const struct dynamic *object, function_visitor *visit, void *context);

/* Calls `visit` for each word that the loader fills with a symbol's address, now or on first use.
 */
typedef void slot_visitor(const struct dynamic *object, const Elf64_Sym *symbol, void **slot,
                          void *context);
void dynamic_each_slot(const struct dynamic *object, slot_visitor *visit, void *context);

/* NULL if the dynamic section has no such entry. */
Elf64_Dyn *dynamic_entry(const struct link_map *map, Elf64_Sxword tag);

static inline const char *dynamic_name(const struct dynamic *object, const Elf64_Sym *symbol)
{
    return object->strings + symbol->st_name;
}

static inline void *dynamic_address(const struct dynamic *object, const Elf64_Sym *symbol)
{
    return (void *)(object->map->l_addr + symbol->st_value);
}

#endif
