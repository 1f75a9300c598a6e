/* Fortran's strings, which have a length and no NUL, and are padded with blanks. */
#ifndef SONDE_BASE_FORTRAN_STRING_H
#define SONDE_BASE_FORTRAN_STRING_H

#include <stdint.h>
#include <string.h>

/* Without trailing blanks, and without a NUL and what follows it. */
static inline size_t fortran_trimmed(const char *text, size_t length)
{
    const char *nul = length ? memchr(text, '\0', length) : NULL;
    const uint64_t blanks = 0x2020202020202020;

    length = nul ? (size_t)(nul - text) : length;
    for (uint64_t word; length >= sizeof word; length -= sizeof word) {
        __builtin_memcpy(&word, text + length - sizeof word, sizeof word);
        if (word != blanks)
            break;
    }
    while (length > 0 && text[length - 1] == ' ')
        length--;
    return length;
}

/* For a length that was read as an int, which is right for compilers that pass a size_t too. */
static inline size_t fortran_length(int length)
{
    return length > 0 ? (size_t)length : 0;
}

/* Cuts or pads with blanks, as an assignment does. `text` may be the variable itself. */
static inline void fortran_assign(char *variable, int length, const char *text)
{
    size_t size = fortran_length(length), used = strnlen(text, size);

    memmove(variable, text, used);
    memset(variable + used, ' ', size - used);
}

#endif
