/* The hooks may run inside the program's own malloc, so they take their memory from the kernel. */
#ifndef SONDE_GPTL_INSTRUMENT_PAGES_H
#define SONDE_GPTL_INSTRUMENT_PAGES_H

#include <stddef.h>
#include <sys/mman.h>

/* Zeroed, or NULL. */
static inline void *pages_take(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    return pages == MAP_FAILED ? NULL : pages;
}

#endif
