#include "preload/openmp/library.h"

#include "common/base/bulky.h"
#include "common/base/map_once.h"
#include "common/base/syscall.h"
#include "preload/dynamic.h"
#include "runtime/unwind/unwind.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdatomic.h>

static const struct {
    const char *name, *version;
} symbols[] = {
#define FUNCTION(name, version) {#name, version},
#include "preload/openmp/gomp_each.h"
};

typedef const struct gomp_library *_Atomic library_slot;
enum { BLOCK_OBJECTS = PAGE_BYTES / sizeof(library_slot) };

static struct gomp_library *_Atomic libraries;
const struct gomp_library *_Atomic gomp_library_of_all;
/* By the unwinder's numbers, which tell apart objects that were loaded at one address.
 * Each block of slots is mapped when it is first written. */
BULKY static void *_Atomic by_object[RAW_OBJECT_MARKER / BLOCK_OBJECTS + 1];
static size_t startup_objects;

__attribute__((constructor)) static void count_startup_objects(void)
{
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next)
        startup_objects++;
}

static struct link_map *object_at(uintptr_t address)
{
    struct dl_find_object found;

    return _dl_find_object((void *)address, &found) == 0 ? found.dlfo_link_map : NULL;
}

static bool is_from_startup(const struct link_map *object)
{
    const struct link_map *map = _r_debug.r_map;

    for (size_t i = 1; i < startup_objects && map && map != object; i++)
        map = map->l_next;
    return map == object;
}

/* Every OpenMP library has this one, and sonde does not. */
static void *landmark_in(void *scope)
{
    return dlvsym(scope, symbols[AT_omp_get_thread_num].name,
                  symbols[AT_omp_get_thread_num].version);
}

/* Searches the object and those that it needs. */
static void *landmark_of(const struct link_map *object)
{
    void *handle =
        object && object->l_name[0] ? dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *landmark = handle ? landmark_in(handle) : NULL;

    if (handle)
        dlclose(handle);
    return landmark;
}

/* The library stays loaded from now on. */
static const struct gomp_library *library_with(void *landmark)
{
    static struct gomp_library first;
    static atomic_flag is_first_taken;

    for (const struct gomp_library *known = libraries; known; known = known->next)
        if (known->functions[AT_omp_get_thread_num] == landmark)
            return known;
    struct link_map *object = object_at((uintptr_t)landmark);
    if (!object || (!is_from_startup(object) && !dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD)))
        return NULL;
    struct dynamic table = dynamic_of(object);
    struct gomp_library *library =
        atomic_flag_test_and_set(&is_first_taken) ? map_pages(sizeof *library) : &first;
    if (!library)
        return atomic_load(&libraries);
    for (int i = 0; i < GOMP_FUNCTIONS; i++) {
        const Elf64_Sym *symbol = dynamic_find(&table, symbols[i].name, symbols[i].version);
        library->functions[i] = symbol ? dynamic_address(&table, symbol) : NULL;
    }
    library->is_llvm = dynamic_find(&table, "__kmpc_fork_call", "") != NULL;
    library->next = libraries;
    while (!atomic_compare_exchange_weak(&libraries, &library->next, library))
        continue;
    return library;
}

static const struct gomp_library *search(uintptr_t caller)
{
    void *landmark = landmark_in(RTLD_NEXT);

    if (landmark && is_from_startup(object_at((uintptr_t)landmark)))
        gomp_library_of_all = library_with(landmark);
    if (!landmark)
        landmark = landmark_of(object_at(caller));
    return landmark ? library_with(landmark) : NULL;
}

/* For a caller that has none: some other object must have jumped here. */
static const struct gomp_library *any_library(void)
{
    const struct gomp_library *known = libraries;
    void *landmark = NULL;

    if (known)
        return known;
    for (const struct link_map *map = _r_debug.r_map; map && !landmark; map = map->l_next)
        landmark = landmark_of(map);
    return landmark ? library_with(landmark) : NULL;
}

const struct gomp_library *gomp_library_find(uintptr_t caller, const struct gomp_library *likely)
{
    uint32_t object = raw_frame_object(unwind_frame_at(caller));
    library_slot *block = by_object[object / BLOCK_OBJECTS];
    const struct gomp_library *library = block ? block[object % BLOCK_OBJECTS] : NULL;

    if (library)
        return library;
    /* A worker must not wait for the loader, whose lock the region's starter may hold. */
    if (likely)
        return likely;
    int saved_errno = errno;
    library = search(caller);
    if (library && object != RAW_OBJECT_NONE &&
        (block = map_once(&by_object[object / BLOCK_OBJECTS], PAGE_BYTES)))
        block[object % BLOCK_OBJECTS] = library;
    if (!library)
        library = any_library();
    dlerror();
    errno = saved_errno;
    return library;
}
