/* Fortran's calling convention: arguments by reference, and the strings' lengths by value at the
 * end. */
#ifndef SONDE_PAPI_FORTRAN_ENTRY_H
#define SONDE_PAPI_FORTRAN_ENTRY_H

#include "common/base/fortran_string.h"
#include "runtime/export.h"

#include <papi.h>

#define SPELLING(spelling, name) \
    PUBLIC __typeof__(papif_##name) spelling __attribute__((alias("papif_" #name)))

/* Heads the definition of a subroutine, under each name that a compiler may give it. */
#define SUBROUTINE(name, NAME, ...)        \
    PUBLIC void papif_##name(__VA_ARGS__); \
    SPELLING(papif_##name##_, name);       \
    SPELLING(papif_##name##__, name);      \
    SPELLING(PAPIF_##NAME, name);          \
    PUBLIC void papif_##name(__VA_ARGS__)

/* Declares `name` as a C string. */
#define C_STRING(name, text, length)                              \
    char name[fortran_trimmed(text, fortran_length(length)) + 1]; \
    memcpy(name, text, sizeof name - 1);                          \
    name[sizeof name - 1] = '\0'

#endif
