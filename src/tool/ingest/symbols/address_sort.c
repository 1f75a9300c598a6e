/* A radix sort, from the lowest byte, over the bytes in which the keys differ. */
#include "tool/ingest/symbols/address_sort.h"

#include "common/base/alloc.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

static uint64_t key_at(const char *place)
{
    uint64_t key;

    memcpy(&key, place, sizeof key);
    return key;
}

void address_sort(void *items, size_t count, size_t item_size, size_t offset)
{
    if (count < 2)
        return;
    char *spare = alloc_array(count, item_size), *from = items, *to = spare;
    uint64_t differing_bits = 0;

    for (size_t i = 1; i < count; i++)
        differing_bits |= key_at(from + offset) ^ key_at(from + i * item_size + offset);
    for (int shift = 0; shift < 64; shift += DIGIT_BITS) {
        size_t starts[DIGITS + 1] = {0};
        char *filled = to;

        if (!((differing_bits >> shift) % DIGITS))
            continue;
        for (size_t i = 0; i < count; i++)
            starts[(key_at(from + i * item_size + offset) >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            starts[digit] += starts[digit - 1];
        for (const char *item = from; item < from + count * item_size; item += item_size)
            memcpy(to + starts[(key_at(item + offset) >> shift) % DIGITS]++ * item_size, item,
                   item_size);
        to = from;
        from = filled;
    }
    if (from != items)
        memcpy(items, from, count * item_size);
    free(spare);
}
