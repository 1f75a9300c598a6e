#include "runtime/counters/memory.h"

#include "common/base/syscall.h"

/* A block starts with its size. */
enum { HEADER_BYTES = 64 };

void *counter_allocate(size_t size)
{
    size_t *block = map_pages(HEADER_BYTES + size);

    if (!block)
        return NULL;
    *block = HEADER_BYTES + size;
    return (char *)block + HEADER_BYTES;
}

void counter_release(void *memory)
{
    if (!memory)
        return;
    size_t *block = (void *)((char *)memory - HEADER_BYTES);
    SYSCALL(munmap, block, *block);
}
