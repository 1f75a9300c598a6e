#include "preload/next.h"

#include "runtime/core/recording.h"

extern struct next __start_sonde_next[] __attribute__((visibility("hidden")));
extern struct next __stop_sonde_next[] __attribute__((visibility("hidden")));

static const struct link_map *only_libc;

/* The objects of the start-up are listed in the order of their search, and stay for good. Libc is
 * one of them, and has every name that any has. */
static const Elf64_Sym *search(const char *name, const char *version, struct dynamic *object)
{
    const struct link_map *map = only_libc ? only_libc : dynamic_own_map()->l_next;

    for (; map; map = map->l_next) {
        *object = dynamic_of(map);

        const Elf64_Sym *symbol = dynamic_find(object, name, version);

        if (symbol || dynamic_is_libc(object))
            return symbol;
    }
    return NULL;
}

/* The first answer stays: a later one may come from a symbol that now names the stand-in. */
void *next_find(struct next *next)
{
    struct dynamic object;
    const Elf64_Sym *symbol = search(next->symbol, next->version, &object);
    void *address = symbol ? dynamic_address(&object, symbol) : NULL, *known = NULL;

    if (symbol && ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
        address = ((void *(*)(void))address)();
    return __atomic_compare_exchange_n(&next->address, &known, address, false, __ATOMIC_SEQ_CST,
                                       __ATOMIC_SEQ_CST)
               ? address
               : known;
}

bool next_is_libcs(const char *name)
{
    struct dynamic object;

    return search(name, "", &object) && dynamic_is_libc(&object);
}

struct dynamic next_object(const char *name)
{
    struct dynamic object = {0};

    search(name, "", &object);
    return object;
}

struct dynamic next_libc(void)
{
    return dynamic_first_libc(only_libc ? only_libc : _r_debug.r_map);
}

void *next_in_libc(struct next *next)
{
    if (next_is_libcs(next->symbol))
        return next_address(next);

    struct dynamic libc = next_libc();
    const Elf64_Sym *symbol = dynamic_find(&libc, next->symbol, next->version);

    return symbol ? dynamic_address(&libc, symbol) : NULL;
}

void next_find_all(void)
{
    for (struct next *next = __start_sonde_next; next < __stop_sonde_next; next++)
        next_address(next);
}

void next_keep_to(const struct link_map *libc)
{
    only_libc = libc;
    for (struct next *next = __start_sonde_next; next < __stop_sonde_next; next++)
        next->address = NULL;
}

static uintptr_t behind_stand_in(uintptr_t address)
{
    struct dynamic own = dynamic_of(dynamic_own_map());

    for (struct next *next = __start_sonde_next; next < __stop_sonde_next; next++) {
        const Elf64_Sym *symbol = dynamic_find(&own, next->symbol, next->version);

        if (symbol && (uintptr_t)dynamic_address(&own, symbol) == address && next_address(next))
            return (uintptr_t)next->address;
    }
    return address;
}

__attribute__((constructor(101))) static void offer_to_translator(void)
{
    if (!recording.behind_stand_in)
        recording.behind_stand_in = behind_stand_in;
}
