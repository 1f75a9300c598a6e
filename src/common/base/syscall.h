/* SYSCALL(name, arguments...) gives the call's result, or a negative errno. */
#ifndef SONDE_BASE_SYSCALL_H
#define SONDE_BASE_SYSCALL_H

#include "common/base/syscall_x86_64.h"

#include <stddef.h>
#include <sys/mman.h>

#define SYSCALL(...) SYSCALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYSCALL_PADDED(name, a, b, c, d, e, f, ...) \
    direct_syscall(SYS_##name, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

enum { PAGE_BYTES = 4096 };

/* The address that mmap or mremap returned, or NULL. */
static inline void *mapped_or_null(long result)
{
    return result < 0 ? NULL : (void *)result;
}

/* Zeroed private pages, which cost memory only once touched; NULL if there are none. */
static inline void *map_pages(size_t size)
{
    return mapped_or_null(SYSCALL(mmap, NULL, size, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
}

#endif
