#include "common/base/vec.h"

#include "common/base/alloc.h"

void *vec_grow(void *items, size_t *capacity, size_t wanted, size_t size)
{
    if (wanted <= *capacity)
        return items;
    size_t doubled = *capacity ? *capacity * 2 : 8;
    *capacity = wanted > doubled ? wanted : doubled;
    return alloc_resize(items, *capacity, size);
}
