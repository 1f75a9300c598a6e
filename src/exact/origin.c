#include "exact/origin.h"

#include "common/base/syscall.h"
#include "exact/engine.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>

static struct origin *origins;
static struct origin generated = {.is_writable = true};

struct origin *origin_list(void)
{
    return origins;
}

/* That an object was made writable cannot be learnt again. */
void origin_forget_all(void)
{
    for (struct origin *origin = origins; origin; origin = origin->next) {
        origin->blocks = NULL;
        origin->is_loaded &= origin->is_writable;
    }
}

/* The kernel reads the set before it looks at `how`, so this fails one way or the other. */
static bool is_readable(uintptr_t address)
{
    return address >= PAGE_BYTES &&
           SYSCALL(rt_sigprocmask, -1, address - address % 8, NULL, 8) != -EFAULT;
}

size_t read_memory(void *to, uintptr_t from, size_t size)
{
    size_t good = 0;

    while (good < size && is_readable(from + good))
        good += PAGE_BYTES - (from + good) % PAGE_BYTES;
    good = good < size ? good : size;
    memcpy(to, (const void *)from, good);
    return good;
}

static bool starts_with(const char *text, const char *start)
{
    return strnlen(text, strlen(start)) == strlen(start) && memcmp(text, start, strlen(start)) == 0;
}

static bool is_system_library(const char *path)
{
    static const char *const names[] = {"libc.so", "ld-linux", "linux-vdso", "libm.so",
                                        "libpfm.so"};
    const char *slash = strrchr(path, '/');

    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (starts_with(slash ? slash + 1 : path, names[i]))
            return true;
    return false;
}

/* Only sonde's own libraries name the version of the runtime's private symbols. */
static bool is_sonde_library(const struct link_map *map)
{
    enum { NAMES_MOST = 256 * 1024 };
    const char *names = NULL;
    size_t size = 0;

    for (const ElfW(Dyn) *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB) /* the loader relocates it, unless it is read-only */
            names = (const char *)entry->d_un.d_ptr +
                    (entry->d_un.d_ptr < map->l_addr ? map->l_addr : 0);
        if (entry->d_tag == DT_STRSZ && entry->d_un.d_val < NAMES_MOST)
            size = entry->d_un.d_val;
    }
    for (size_t at = 0; names && at < size; at += strlen(names + at) + 1)
        if (starts_with(names + at, "SONDE_PRIVATE_"))
            return true;
    return false;
}

static void find_text(struct origin *origin, uintptr_t bias)
{
    ElfW(Ehdr) header;
    ElfW(Phdr) segment;

    if (read_memory(&header, origin->low, sizeof header) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return;
    for (size_t i = 0; i < header.e_phnum; i++) {
        uintptr_t at = origin->low + header.e_phoff + i * sizeof segment;
        if (read_memory(&segment, at, sizeof segment) == sizeof segment &&
            segment.p_type == PT_LOAD && (segment.p_flags & PF_X)) {
            origin->text_low = bias + segment.p_vaddr;
            origin->text_high = origin->text_low + segment.p_memsz;
            origin->is_writable |= (segment.p_flags & PF_W) != 0;
        }
    }
}

static struct origin *enter_object(const struct dl_find_object *found)
{
    const struct link_map *map = found->dlfo_link_map;
    struct origin *origin = origins;

    while (origin && origin->is_loaded)
        origin = origin->next;
    if (!origin) {
        if (!(origin = engine_allocate(sizeof *origin)))
            return &generated;
        origin->next = origins;
        origins = origin;
    }
    *origin = (struct origin){
        .next = origin->next,
        .low = (uintptr_t)found->dlfo_map_start,
        .high = (uintptr_t)found->dlfo_map_end,
        .kind = is_system_library(map->l_name) ? ORIGIN_SYSTEM
                : is_sonde_library(map)        ? ORIGIN_SONDE
                                               : ORIGIN_PROGRAM,
        .is_loaded = true,
    };
    find_text(origin, map->l_addr);
    return origin;
}

struct origin *origin_of(uintptr_t address)
{
    struct dl_find_object found;

    for (struct origin *origin = origins; origin; origin = origin->next)
        if (origin->is_loaded && address >= origin->low && address < origin->high)
            return origin;
    return _dl_find_object((void *)address, &found) == 0 ? enter_object(&found) : &generated;
}

bool origin_is_unchanged(const struct origin *origin)
{
    struct dl_find_object found;

    if (_dl_find_object((void *)origin->low, &found) != 0 ||
        (uintptr_t)found.dlfo_map_start != origin->low ||
        (uintptr_t)found.dlfo_map_end != origin->high)
        return false;
    for (const struct block *block = origin->blocks; block; block = block->next_in_origin)
        if (!is_readable(block->start.address) ||
            !is_readable(block->start.address + block->size - 1) ||
            memcmp((const void *)block->start.address, block->bytes, block->size) != 0)
            return false;
    return true;
}
