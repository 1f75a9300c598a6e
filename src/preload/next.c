#include "preload/next.h"

#include "preload/dynamic.h"
#include "runtime/core/recording.h"

extern struct next __start_sonde_next[] __attribute__((visibility("hidden")));
extern struct next __stop_sonde_next[] __attribute__((visibility("hidden")));

/* The objects of the start-up are listed in the order of their search, and stay for good. Libc is
 * one of them, and has every name that any has. */
static const Elf64_Sym *search(const char *name, const char *version, struct dynamic *object)
{
    for (const struct link_map *map = dynamic_own_map(); (map = map->l_next);) {
        *object = dynamic_of(map);

        const Elf64_Sym *symbol = dynamic_find(object, name, version);

        if (symbol || dynamic_is_libc(object))
            return symbol;
    }
    return NULL;
}

void *next_find(struct next *next)
{
    struct dynamic object;
    const Elf64_Sym *symbol = search(next->name, next->version, &object);
    void *address = symbol ? dynamic_address(&object, symbol) : NULL;

    if (symbol && ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
        address = ((void *(*)(void))address)();
    __atomic_store_n(&next->address, address, __ATOMIC_RELAXED);
    return address;
}

bool next_is_libcs(const struct next *next)
{
    struct dynamic object;

    return search(next->name, next->version, &object) && dynamic_is_libc(&object);
}

static uintptr_t behind_stand_in(uintptr_t address)
{
    struct dynamic own = dynamic_of(dynamic_own_map());

    for (struct next *next = __start_sonde_next; next < __stop_sonde_next; next++) {
        const Elf64_Sym *symbol = dynamic_find(&own, next->name, next->version);

        if (symbol && (uintptr_t)dynamic_address(&own, symbol) == address && next_address(next))
            return (uintptr_t)next->address;
    }
    return address;
}

__attribute__((constructor(101))) static void offer_to_translator(void)
{
    recording.behind_stand_in = behind_stand_in;
}
