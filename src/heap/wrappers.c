/* Stands in for the allocator's calls, and passes each on unchanged to whichever comes next. */
#include "common/stream/heap_record.h"
#include "heap/blocks.h"
#include "preload/next.h"
#include "runtime/core/recording.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <malloc.h>
#include <stdlib.h>

NEXT(malloc);
NEXT(calloc);
NEXT(realloc);
NEXT(reallocarray);
NEXT(free);
NEXT(posix_memalign);
NEXT(aligned_alloc);
NEXT(memalign);
NEXT(valloc);
NEXT(pvalloc);

/* An allocator may make one call out of another, and a signal handler may interrupt one. */
static _Thread_local volatile bool is_inside;

/* Whether the call is the outermost, and so the one to count. */
static bool enter(void)
{
    bool is_outermost = !is_inside;

    is_inside = true;
    return is_outermost;
}

extern void leak_checker_ignore(const void *block) __asm__("__lsan_ignore_object")
    __attribute__((weak, visibility("default")));

/* LeakSanitizer excuses the loader's blocks, but knows them by malloc's caller, now a wrapper. */
static __attribute__((noinline)) void excuse_if_loaders(const void *block, uintptr_t caller)
{
    struct dl_find_object found;

    if (_dl_find_object((void *)caller, &found) == 0 &&
        found.dlfo_link_map->l_addr == _r_debug.r_ldbase)
        leak_checker_ignore(block);
}

static inline __attribute__((always_inline)) void *leave(bool is_outermost, void *block,
                                                         size_t size, struct call_site site)
{
    if (is_outermost) {
        if (block && leak_checker_ignore)
            excuse_if_loaders(block, site.return_address);
        if (block)
            blocks_add(block, size, &site);
        is_inside = false;
    }
    return block;
}

/* The body of a wrapper that allocates. */
#define RETURN_COUNTED(call, size) \
    bool is_outermost = enter();   \
    void *counted = (call);        \
    return leave(is_outermost, counted, size, CALL_SITE())

static size_t product(size_t count, size_t size)
{
    return __builtin_mul_overflow(count, size, &size) ? SIZE_MAX : size;
}

INTERPOSED void *malloc(size_t size)
{
    RETURN_COUNTED(REAL(malloc)(size), size);
}

INTERPOSED void *calloc(size_t count, size_t size)
{
    RETURN_COUNTED(REAL(calloc)(count, size), count * size);
}

INTERPOSED void *aligned_alloc(size_t alignment, size_t size)
{
    RETURN_COUNTED(REAL(aligned_alloc)(alignment, size), size);
}

INTERPOSED void *memalign(size_t alignment, size_t size)
{
    RETURN_COUNTED(REAL(memalign)(alignment, size), size);
}

INTERPOSED void *valloc(size_t size)
{
    RETURN_COUNTED(REAL(valloc)(size), size);
}

INTERPOSED void *pvalloc(size_t size)
{
    RETURN_COUNTED(REAL(pvalloc)(size), size);
}

INTERPOSED int posix_memalign(void **block, size_t alignment, size_t size)
{
    bool is_outermost = enter();
    int error = REAL(posix_memalign)(block, alignment, size);

    leave(is_outermost, error ? NULL : *block, size, CALL_SITE());
    return error;
}

INTERPOSED void free(void *block)
{
    if (block && enter()) {
        blocks_count_free(blocks_detach(block));
        is_inside = false;
    }
    REAL(free)(block);
}

/* A resize that gives NULL has failed and kept the block, unless it was to size 0. */
static void *settle_resize(struct entry old, void *block, size_t size)
{
    if (block || size == 0)
        blocks_count_free(old);
    else
        blocks_attach(old);
    return block;
}

INTERPOSED void *realloc(void *block, size_t size)
{
    struct entry old = {0};
    bool is_outermost = enter();

    if (is_outermost)
        old = blocks_detach(block);
    return leave(is_outermost, settle_resize(old, REAL(realloc)(block, size), size), size,
                 CALL_SITE());
}

INTERPOSED void *reallocarray(void *block, size_t count, size_t each)
{
    size_t size = product(count, each);
    struct entry old = {0};
    bool is_outermost = enter();

    if (is_outermost)
        old = blocks_detach(block);
    return leave(is_outermost, settle_resize(old, REAL(reallocarray)(block, count, each), size),
                 size, CALL_SITE());
}

extern void *operator_new(size_t size) __asm__("_Znwm")
    __attribute__((weak, visibility("default")));

static bool in_one_object(uintptr_t first, uintptr_t second)
{
    return raw_frame_object(unwind_frame_at(first)) == raw_frame_object(unwind_frame_at(second));
}

/* A program at a fixed address that merely takes malloc's address has an undefined symbol there. */
static bool has_own_malloc(void)
{
    void *first = dlsym(RTLD_DEFAULT, "malloc");
    const Elf64_Sym *symbol = NULL;
    Dl_info found;

    return !in_one_object((uintptr_t)first, (uintptr_t)has_own_malloc) &&
           dladdr1(first, &found, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
           symbol->st_shndx != SHN_UNDEF;
}

/* After the preload's own start, whose allocations are not the program's. */
__attribute__((constructor(102))) static void start(void)
{
    int saved_errno = errno;

    if (is_recording()) {
        bool has_own_new =
            operator_new && in_one_object((uintptr_t)operator_new, (uintptr_t)REAL(malloc));

        blocks_start((has_own_malloc() ? RAW_HEAP_OWN_MALLOC : 0) |
                     (has_own_new ? RAW_HEAP_OWN_NEW : 0));
    }
    errno = saved_errno;
}
