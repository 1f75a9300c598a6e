#include "preload/loader/twins.h"

#include "preload/next.h"
#include "preload/patch.h"
#include "preload/redirect.h"
#include "preload/twin.h"
#include "runtime/core/heap_call.h"
#include "runtime/core/once.h"
#include "runtime/core/recording.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

NEXT(dlopen);

enum { MOST_NAMESPACES = 15 }; /* glibc's limit, less the program's own */

static struct twin {
    twin_entry *_Atomic serve;
    const struct r_debug_extended *space; /* changes only under the loader's lock */
} twins[MOST_NAMESPACES];

/* Each call of dlmopen that has not reached its libc yet must find a spare twin. */
static _Atomic int twins_loaded, twins_needed;

/* The loader tells no one when it has mapped a namespace, but it does call the resolver of an
 * indirect function. So this variable of its own, which only libc imports, is made into one. */
static const char bait_name[] = "_rtld_global";
static void *bait_address;
static const struct r_debug_extended *first_space;

static void find_bait(const struct dynamic *libc, const Elf64_Sym *symbol, void **slot, void *found)
{
    if (symbol->st_shndx == SHN_UNDEF && !*slot &&
        strcmp(dynamic_name(libc, symbol), bait_name) == 0) {
        *slot = bait_address;
        *(bool *)found = true;
    }
}

/* True once for each, since it fills the slots that the loader is about to. */
static bool is_new(const struct dynamic *libc)
{
    bool has_empty_slot = false;

    if (libc->map)
        dynamic_each_slot(libc, find_bait, &has_empty_slot);
    return has_empty_slot;
}

static struct twin *twin_for(const struct r_debug_extended *space)
{
    struct twin *spare = NULL;

    for (struct twin *twin = twins; twin < twins + MOST_NAMESPACES; twin++) {
        if (twin->space == space) {
            twins_needed--;
            return twin;
        }
        if (!spare && twin->serve && !twin->space)
            spare = twin;
    }
    if (spare)
        spare->space = space;
    return spare;
}

/* Runs inside dlmopen, with the loader's lock held. */
static void *meet_new_libc(void)
{
    const struct r_debug_extended *space = first_space;

    while (space->base.r_version >= 2 && (space = space->r_next)) {
        struct twin_order order = {dynamic_first_libc(space->base.r_map),
                                   dynamic_of(dynamic_own_map()), twins_expect_namespace};

        if (!is_new(&order.libc))
            continue;

        const struct twin *twin = twin_for(space);

        if (twin)
            twin->serve(&order);
        else
            redirect_note_failure();
    }
    return bait_address;
}

static void lay_bait(void)
{
    struct dl_find_object found;
    struct patch patch;

    if (_dl_find_object((void *)_r_debug.r_brk, &found) != 0)
        return;

    struct dynamic loader = dynamic_of(found.dlfo_link_map);
    Elf64_Sym *bait = dynamic_find(&loader, bait_name, "");
    /* The program may hold a copy of `_r_debug`, without the list of namespaces. */
    const Elf64_Sym *debug = dynamic_find(&loader, "_r_debug", "");

    if (!bait || !debug || !patch_begin(&patch, loader.map, bait))
        return;
    first_space = dynamic_address(&loader, debug);
    if (!bait_address) /* else a fork has come between these lines */
        bait_address = dynamic_address(&loader, bait);
    bait->st_value = (uintptr_t)meet_new_libc - loader.map->l_addr;
    bait->st_info = ELF64_ST_INFO(STB_GLOBAL, STT_GNU_IFUNC);
    patch_end(&patch);
}

/* The loader takes a path that it has seen for the same library, so each gets one more slash. */
static twin_entry *load_twin(int number)
{
    const char *preload = dynamic_own_map()->l_name, *slash = strrchr(preload, '/');
    size_t length = slash ? (size_t)(slash + 1 - preload) : 0;
    char path[RAW_PATH_BYTES + MOST_NAMESPACES + sizeof TWIN_FILE];

    if (length == 0 || length > RAW_PATH_BYTES)
        return NULL;
    memcpy(path, preload, length);
    memset(path + length, '/', number);
    strcpy(path + length + number, TWIN_FILE);

    heap_call.is_for_sonde = true;
    const struct link_map *map = REAL(dlopen)(path, RTLD_NOW | RTLD_LOCAL);
    heap_call.is_for_sonde = false;
    if (!map)
        return NULL;

    struct dynamic twin = dynamic_of(map);
    const Elf64_Sym *symbol = dynamic_find(&twin, EXPORTED_NAME(twin_serve), "");
    twin_entry *entry = symbol ? dynamic_address(&twin, symbol) : NULL;

    for (int i = 0; i < MOST_NAMESPACES; i++)
        if (twins[i].serve == entry)
            return NULL;
    return entry;
}

void twins_expect_namespace(void)
{
    static struct once once;
    int saved_errno = errno;

    if (!is_recording())
        return;
    run_once(&once, lay_bait);
    if (!bait_address) {
        redirect_note_failure();
        return;
    }
    int needed = ++twins_needed;

    for (int number; (number = twins_loaded) < needed && number < MOST_NAMESPACES;)
        if (atomic_compare_exchange_strong(&twins_loaded, &number, number + 1))
            twins[number].serve = load_twin(number);
    errno = saved_errno;
}
