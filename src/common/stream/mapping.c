#include "common/stream/mapping.h"

#include "common/base/syscall.h"

#include <errno.h>
#include <string.h>
#include <time.h>

/* With an old size of 0, mremap maps the same file again. */
static char *map_from_start(struct raw_run *run, size_t size)
{
    return mapped_or_null(SYSCALL(mremap, run, 0, size, MREMAP_MAYMOVE));
}

/* remap_file_pages needs no room to spare, but leaves a line in the kernel's log. */
static char *map_in_place(struct raw_run *run, uint64_t offset, size_t size)
{
    char *memory = map_from_start(run, size);

    if (!memory)
        return NULL;
    if (SYSCALL(remap_file_pages, memory, size, 0, offset / PAGE_BYTES, MAP_NONBLOCK) != 0) {
        SYSCALL(munmap, memory, size);
        return NULL;
    }
    SYSCALL(munlock, memory, size);
    SYSCALL(madvise, memory, size, MADV_RANDOM);
    return memory;
}

char *mapping_open(struct raw_run *run, uint64_t offset, size_t size, uint64_t spare)
{
    /* After mlockall, the copy of a locked mapping would be locked and read in, whole. */
    SYSCALL(munlock, run, sizeof *run);
    char *start = offset <= spare ? map_from_start(run, offset + size) : NULL;

    if (!start)
        return map_in_place(run, offset, size);
    SYSCALL(munmap, start, offset);
    return start + offset;
}

static char *page_of(char *address)
{
    return address - (uintptr_t)address % PAGE_BYTES;
}

bool mapping_back_with_disk(char *start, size_t size)
{
    char *page = page_of(start);
    long result = SYSCALL(madvise, page, start + size - page, MADV_POPULATE_WRITE);

    if (result != -EINVAL)
        return result == 0;
    /* Before Linux 5.14: the kernel writes to each page, and gives EFAULT if it cannot. */
    for (; page < start + size; page += PAGE_BYTES) {
        char *spot = page < start ? start : page;
        if (SYSCALL(clock_getres, CLOCK_MONOTONIC, spot) != 0)
            return false;
        memset(spot, 0, sizeof(struct timespec));
    }
    return true;
}

void mapping_evict(char *start, size_t size)
{
    char *page = page_of(start);
    size_t length = (size_t)(start + size - page);

    if (SYSCALL(madvise, page, length, MADV_DONTNEED) == -EINVAL &&
        SYSCALL(munlock, page, length) == 0)
        SYSCALL(madvise, page, length, MADV_DONTNEED);
}
