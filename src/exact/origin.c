#include "exact/origin.h"

#include "common/base/syscall.h"
#include "exact/engine.h"
#include "runtime/core/objects.h"

#include <errno.h>
#include <linux/futex.h>
#include <string.h>
#include <time.h>

static struct origin *_Atomic origins;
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
static bool is_sonde_library(const struct loaded_object *object)
{
    enum { NAMES_MOST = 256 * 1024 };
    const char *names = object_table(object, DT_STRTAB);
    const Elf64_Dyn *entry = object_entry(object, DT_STRSZ, NULL);
    size_t size = entry && entry->d_un.d_val < NAMES_MOST ? entry->d_un.d_val : 0;

    for (size_t at = 0; names && at < size; at += strlen(names + at) + 1)
        if (starts_with(names + at, "SONDE_PRIVATE_"))
            return true;
    return false;
}

static void find_text(struct origin *origin, const struct loaded_object *object)
{
    for (size_t i = 0; i < object->segment_count; i++) {
        const Elf64_Phdr *segment = &object->segments[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X)) {
            origin->text_low = object->bias + segment->p_vaddr;
            origin->text_high = origin->text_low + segment->p_memsz;
            origin->is_writable |= (segment->p_flags & PF_W) != 0;
        }
    }
}

/* The time goes in the unused end of the object's last page, where no later loading will have it.
 * The kernel writes it, since that page may be read-only. */
static void stamp(struct origin *origin)
{
    size_t spare = -origin->high % PAGE_BYTES;
    struct timespec *place = (struct timespec *)(origin->high + spare) - 1;

    origin->stamp = NULL;
    if (spare < sizeof *place || SYSCALL(clock_gettime, CLOCK_MONOTONIC, place) != 0)
        return;
    origin->stamp_value = (uint32_t)place->tv_nsec;
    origin->stamp = &place->tv_nsec;
}

static struct origin *enter_object(const struct loaded_object *object)
{
    struct origin *origin = origins;

    while (origin && origin->is_loaded)
        origin = origin->next;
    if (!origin) {
        if (!(origin = engine_allocate(sizeof *origin)))
            return &generated;
        origin->next = origins;
        origins = origin;
    }
    enum origin_kind kind = is_system_library(object->path) ? ORIGIN_SYSTEM
                            : is_sonde_library(object)      ? ORIGIN_SONDE
                                                            : ORIGIN_PROGRAM;
    *origin = (struct origin){
        .next = origin->next,
        .low = object->start,
        .high = object->end,
        .kind = kind,
        .is_loaded = true,
        .may_go_unseen = !engine.observer && kind != ORIGIN_SONDE && !object_is_permanent(object),
    };
    find_text(origin, object);
    if (origin->may_go_unseen)
        stamp(origin);
    return origin;
}

struct origin *origin_of(uintptr_t address)
{
    struct loaded_object object;

    for (struct origin *origin = origins; origin; origin = origin->next)
        if (origin->is_loaded && address >= origin->low && address < origin->high)
            return origin;
    return object_at((const void *)address, &object) ? enter_object(&object) : &generated;
}

/* The kernel compares, since another thread may unmap the page at any moment. */
bool origin_may_be_gone(const struct origin *origin)
{
    return origin->is_loaded && origin->may_go_unseen &&
           (!origin->stamp || SYSCALL(futex, origin->stamp, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0,
                                      origin->stamp, origin->stamp_value) != 0);
}

bool origin_confirm(struct origin *origin)
{
    struct loaded_object object;
    uintptr_t probed = 0;

    if (!object_at((const void *)origin->low, &object) || object.start != origin->low ||
        object.end != origin->high)
        return false;
    for (const struct block *block = origin->blocks; block; block = block->next_in_origin) {
        uintptr_t first = block->start.address, last = first + block->size - 1;
        if ((first / PAGE_BYTES != probed && !is_readable(first)) ||
            (last / PAGE_BYTES != first / PAGE_BYTES && !is_readable(last)) ||
            memcmp((const void *)first, block->bytes, block->size) != 0)
            return false;
        probed = first / PAGE_BYTES;
    }
    stamp(origin);
    return true;
}
