/* Takes the place of libc's qsort and bsearch in the libraries that a counted thread calls. The
 * translator would take the part of libc's that follows a call back into sonde for the program's.
 */
#include <stddef.h>
#include <string.h>

typedef int comparison(const void *left, const void *right);

void *malloc(size_t size);
void free(void *block);
void qsort(void *items, size_t count, size_t size, comparison *compare);
void *bsearch(const void *key, const void *items, size_t count, size_t size, comparison *compare);

static void swap(char *left, char *right, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        char kept = left[i];
        left[i] = right[i];
        right[i] = kept;
    }
}

static void sort_by_insertion(char *items, size_t count, size_t size, comparison *compare)
{
    for (size_t i = 1; i < count; i++)
        for (char *item = items + i * size; item > items && compare(item - size, item) > 0;
             item -= size)
            swap(item - size, item, size);
}

/* Merges the sorted runs before and after `middle`. */
static void merge(char *start, char *middle, const char *end, size_t size, comparison *compare,
                  char *scratch)
{
    const char *left = memcpy(scratch, start, (size_t)(middle - start));
    const char *left_end = left + (middle - start), *right = middle;

    for (char *to = start; left < left_end; to += size) {
        const char **from = right < end && compare(left, right) > 0 ? &right : &left;
        memcpy(to, *from, size);
        *from += size;
    }
}

/* Equal items keep their order. */
void qsort(void *items, size_t count, size_t size, comparison *compare)
{
    char *scratch = count > 1 ? malloc(count * size) : NULL, *start = items;

    if (!scratch) {
        sort_by_insertion(items, count, size, compare);
        return;
    }
    for (size_t width = 1; width < count; width *= 2)
        for (size_t at = 0; at + width < count; at += 2 * width)
            merge(start + at * size, start + (at + width) * size,
                  start + (at + 2 * width < count ? at + 2 * width : count) * size, size, compare,
                  scratch);
    free(scratch);
}

void *bsearch(const void *key, const void *items, size_t count, size_t size, comparison *compare)
{
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const char *item = (const char *)items + middle * size;
        int order = compare(key, item);

        if (order == 0)
            return (void *)item;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}
