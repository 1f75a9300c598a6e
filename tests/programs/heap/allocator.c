/* An allocator that never reuses memory, and aborts if it is handed another's block. */
#include <stdlib.h>
#include <string.h>

static _Alignas(16) char space[1 << 24];
static size_t used;

void *malloc(size_t size)
{
    size_t length = (size + 31) / 16 * 16;
    size_t end = __atomic_add_fetch(&used, length, __ATOMIC_SEQ_CST);
    size_t *block = (size_t *)(space + end - length) + 2;

    block[-1] = size;
    return block;
}

void free(void *block)
{
    if (block && (size_t)((char *)block - space) >= sizeof space)
        abort();
}

void *calloc(size_t count, size_t size)
{
    return malloc(count * size);
}

void *realloc(void *block, size_t size)
{
    size_t old = block ? ((size_t *)block)[-1] : 0;
    void *moved = malloc(size);

    return block ? memcpy(moved, block, old < size ? old : size) : moved;
}
