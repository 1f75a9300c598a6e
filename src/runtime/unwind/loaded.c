#include "runtime/unwind/loaded.h"

#include "common/base/bulky.h"
#include "common/base/syscall.h"
#include "runtime/unwind/idioms_x86_64.h"
#include "runtime/unwind/pair_cache.h"
#include "runtime/unwind/startup.h"

#include <string.h>

enum { LOAD_SET_BITS = 8, HEADERS_BYTES = 1024, INDEX_BYTES = 1024, NUMBER_BITS = 16 };

/* From a key for one loading of an object to its number and, above that, a digest of its
 * contents. An object from the start-up has its link map for a key, and needs no digest. */
BULKY static struct pair_set loads[1 << LOAD_SET_BITS];

static uint64_t digest_bytes(uint64_t digest, uintptr_t start, size_t size)
{
    if (size < sizeof digest)
        return digest ^ hash_bytes((const void *)start, size);
    for (size_t done = 0; done + sizeof digest < size; done += sizeof digest)
        digest =
            ((digest << 29 | digest >> 35) ^ memory_word(start + done)) * 0x9e3779b97f4a7c15ULL;
    return hash_number(digest ^ memory_word(start + size - sizeof digest));
}

/* After dlclose, another object can have the same address and the same link map. */
static uint64_t key_of_unloadable(const struct dl_find_object *found)
{
    const char *name = found->dlfo_link_map->l_name;
    uint64_t place = hash_number((uintptr_t)found->dlfo_map_start) + (uintptr_t)found->dlfo_map_end;

    return digest_bytes(hash_number(place), (uintptr_t)name, strlen(name)) | 1;
}

/* Tells a rebuilt file from `object`. Since it may be one, only the pages that are sure to be
 * mapped are read: the first, and that of the table's index. */
static uint64_t digest_contents(const struct dl_find_object *found, const struct object *object)
{
    uintptr_t start = (uintptr_t)found->dlfo_map_start, index = (uintptr_t)found->dlfo_eh_frame;
    uintptr_t build_id = found->dlfo_link_map->l_addr + object->build_id_address;
    size_t size = object->described.build_id_size;

    if (size > 0 && build_id - start <= PAGE_BYTES - size)
        return digest_bytes(index, build_id, size) << NUMBER_BITS;

    uint64_t digest = digest_bytes(index, start, HEADERS_BYTES);
    size_t room = PAGE_BYTES - index % PAGE_BYTES;

    if (index && object->header_end)
        digest = digest_bytes(digest, index, room < INDEX_BYTES ? room : INDEX_BYTES);
    return digest << NUMBER_BITS;
}

/* `_init` runs inside dlopen, so a sample there finds the library just loaded, before
 * __gmon_start__ says so. */
static bool is_in_init(const struct link_map *map, uintptr_t address, struct memory *memory)
{
    for (const Elf64_Dyn *entry = map->l_ld;
         memory_readable(memory, (uintptr_t)entry, sizeof *entry) && entry->d_tag != DT_NULL;
         entry++)
        if (entry->d_tag == DT_INIT)
            return address - (map->l_addr + entry->d_un.d_ptr) < LEAST_INIT_BYTES;
    return false;
}

static const struct object *identify_unloadable(const struct dl_find_object *found,
                                                uintptr_t address, bool is_just_loaded,
                                                struct memory *memory)
{
    uint64_t key = key_of_unloadable(found), value;
    struct pair_set *set = pair_set_of(loads, LOAD_SET_BITS, key);
    const struct object *object;

    if (!is_just_loaded && pair_get(set, key, &value)) {
        object = object_numbered((uint16_t)value);
        if (value == (digest_contents(found, object) | object->number))
            return object;
    }
    object = object_intern(
        found, is_just_loaded || is_in_init(found->dlfo_link_map, address, memory), memory);
    if (object)
        pair_put(set, key, digest_contents(found, object) | object->number);
    return object;
}

static const struct object *identify(const struct dl_find_object *found, uintptr_t address,
                                     bool is_guess, struct memory *memory, bool *is_permanent)
{
    uint64_t key = (uintptr_t)found->dlfo_link_map, number;
    struct pair_set *set = pair_set_of(loads, LOAD_SET_BITS, key);

    *is_permanent = true;
    if (pair_get(set, key, &number))
        return object_numbered(number);
    if (startup_has(found->dlfo_link_map)) {
        const struct object *object = object_intern(found, false, memory);

        if (object)
            pair_put(set, key, object->number);
        return object;
    }
    *is_permanent = false;
    /* dlclose unmaps an object before the loader stops reporting it. */
    if (is_guess && !memory_readable(memory, (uintptr_t)found->dlfo_map_start, 1))
        return NULL;
    return identify_unloadable(found, address, false, memory);
}

/* The new entry of `loads` hides any old one. */
const struct code_object *unwind_object_anew(uintptr_t address)
{
    struct dl_find_object found;
    struct memory memory;
    bool is_permanent;

    if (_dl_find_object((void *)address, &found) != 0 || !found.dlfo_link_map)
        return NULL;
    memory_init(&memory, (struct stack_bounds){0}, 0);
    const struct object *object = startup_has(found.dlfo_link_map)
                                      ? identify(&found, address, false, &memory, &is_permanent)
                                      : identify_unloadable(&found, address, true, &memory);
    return object ? &object->described : NULL;
}

bool loaded_find(uintptr_t address, bool is_guess, struct memory *memory, struct loaded *loaded)
{
    struct dl_find_object found;

    if (_dl_find_object((void *)address, &found) != 0 || !found.dlfo_link_map)
        return false;

    bool is_permanent;
    const struct object *object = identify(&found, address, is_guess, memory, &is_permanent);

    if (!object)
        return false;
    *loaded = (struct loaded){
        .start = (uintptr_t)found.dlfo_map_start,
        .size = (uintptr_t)found.dlfo_map_end - (uintptr_t)found.dlfo_map_start,
        .bias = found.dlfo_link_map->l_addr,
        .object = object,
        .is_permanent = is_permanent,
    };
    return true;
}
