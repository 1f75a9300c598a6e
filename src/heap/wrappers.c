/* Stands in for the allocator's calls, and passes each on unchanged to whichever comes next. */
#include "heap/counted.h"
#include "preload/next.h"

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

void count_new_block(void *block, size_t size, const struct call_site *site)
{
    if (leak_checker_ignore)
        excuse_if_loaders(block, site->return_address);
    heap_call.last_counted = block;
    if (!heap_call.is_for_sonde)
        blocks_add(block, size, site);
}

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
    RETURN_COUNTED(REAL(calloc)(count, size), product(count, size));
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

    if (error == ENOMEM && is_outermost && blocks_give_way(size))
        error = REAL(posix_memalign)(block, alignment, size);
    leave(is_outermost, error ? NULL : *block, size, CALL_SITE());
    return error;
}

INTERPOSED void free(void *block)
{
    count_free(block);
    REAL(free)(block);
}

INTERPOSED void *realloc(void *block, size_t size)
{
    RETURN_RESIZED(REAL(realloc)(block, size), block, size);
}

INTERPOSED void *reallocarray(void *block, size_t count, size_t each)
{
    RETURN_RESIZED(REAL(reallocarray)(block, count, each), block, product(count, each));
}
