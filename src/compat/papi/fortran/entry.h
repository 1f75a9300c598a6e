/* Fortran's calling convention: arguments by reference, and the strings' lengths by value at the
 * end. A length is read as an int, which is right for compilers that pass a size_t too. */
#ifndef SONDE_PAPI_FORTRAN_ENTRY_H
#define SONDE_PAPI_FORTRAN_ENTRY_H

#include "runtime/core/export.h"

#include <papi.h>
#include <string.h>

#define SPELLING(spelling, name) \
    PUBLIC __typeof__(papif_##name) spelling __attribute__((alias("papif_" #name)))

/* Heads the definition of a subroutine, under each name that a compiler may give it. */
#define SUBROUTINE(name, NAME, ...)        \
    PUBLIC void papif_##name(__VA_ARGS__); \
    SPELLING(papif_##name##_, name);       \
    SPELLING(papif_##name##__, name);      \
    SPELLING(PAPIF_##NAME, name);          \
    PUBLIC void papif_##name(__VA_ARGS__)

/* Blanks at the end do not count, and a NUL ends the string. */
static inline size_t trimmed_length(const char *text, int length)
{
    size_t used = length > 0 ? strnlen(text, (size_t)length) : 0;

    while (used && text[used - 1] == ' ')
        used--;
    return used;
}

/* Declares `name` as a C string. */
#define C_STRING(name, text, length)             \
    char name[trimmed_length(text, length) + 1]; \
    memcpy(name, text, sizeof name - 1);         \
    name[sizeof name - 1] = '\0'

/* Cuts or pads with blanks, as an assignment does. */
static inline void assign_string(char *variable, int length, const char *text)
{
    size_t size = length > 0 ? (size_t)length : 0, used = strnlen(text, size);

    memcpy(variable, text, used);
    memset(variable + used, ' ', size - used);
}

#endif
