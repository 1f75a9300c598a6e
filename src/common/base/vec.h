/* Growing arrays. A zeroed one is empty; growing moves the items. */
#ifndef SONDE_BASE_VEC_H
#define SONDE_BASE_VEC_H

#include <stddef.h>
#include <stdlib.h>

#define VEC(type)                \
    struct {                     \
        __typeof__(type) *items; \
        size_t count, capacity;  \
    }

/* Makes room for `wanted` items in all. */
#define VEC_RESERVE(vec, wanted) \
    ((vec)->items = vec_grow((vec)->items, &(vec)->capacity, (wanted), sizeof *(vec)->items))

/* Appends the value, which must not itself grow `vec`. */
#define VEC_PUSH(vec, ...)                          \
    do {                                            \
        if ((vec)->count == (vec)->capacity)        \
            VEC_RESERVE(vec, (vec)->count + 1);     \
        (vec)->items[(vec)->count] = (__VA_ARGS__); \
        (vec)->count++;                             \
    } while (0)

#define VEC_LAST(vec) (&(vec)->items[(vec)->count - 1])

/* Declares `item`, a pointer to each element in turn. */
#define VEC_EACH(item, vec)                              \
    for (__typeof__(*(vec)->items) *item = (vec)->items; \
         item && item < (vec)->items + (vec)->count; item++)

#define VEC_SORT(vec, compare) \
    ((vec)->count > 1 ? qsort((vec)->items, (vec)->count, sizeof *(vec)->items, compare) : (void)0)

#define VEC_FREE(vec) (free((vec)->items), (vec)->items = NULL, (vec)->count = (vec)->capacity = 0)

/* -1, 0 or 1, for comparison functions. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

void *vec_grow(void *items, size_t *capacity, size_t wanted, size_t size);

#endif
