/* A table that is mapped on first use takes no address space from a process that does without. */
#ifndef SONDE_BASE_MAP_ONCE_H
#define SONDE_BASE_MAP_ONCE_H

#include "common/base/syscall.h"

#include <stdatomic.h>

/* The pages at `*place`, which are mapped now if it is NULL; NULL if there are none.
 * Keeps errno, and may be called in a signal handler. */
static inline void *map_once(void *_Atomic *place, size_t size)
{
    void *known = *place, *fresh = known ? NULL : map_pages(size);

    if (!fresh)
        return known;
    /* After mlockall they would count against RLIMIT_MEMLOCK. */
    if (size > PAGE_BYTES)
        SYSCALL(munlock, fresh, size);
    if (atomic_compare_exchange_strong(place, &known, fresh))
        return fresh;
    SYSCALL(munmap, fresh, size);
    return known;
}

#endif
