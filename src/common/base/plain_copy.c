/* Apart from plain.c, which code inside the measured process uses too. */
#include "common/base/alloc.h"
#include "common/base/plain.h"

enum { MOST_GROWTH = 4 }; /* one byte as \x1b */

char *plain_copy(const char *text, size_t size)
{
    char *copy = alloc_array(size + 1, MOST_GROWTH);
    size_t used = 0;

    for (size_t read = 0; read < size;) {
        uint32_t character;

        read += plain_decode(text + read, size - read, &character);
        used += plain_spell(character, copy + used, (size + 1) * MOST_GROWTH - used);
    }
    return copy;
}
