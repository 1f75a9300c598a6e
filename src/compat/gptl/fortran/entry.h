/* Fortran's calling convention: names in lower case with an underscore, arguments by reference,
 * and the strings' lengths by value at the end. */
#ifndef SONDE_GPTL_FORTRAN_ENTRY_H
#define SONDE_GPTL_FORTRAN_ENTRY_H

#include "common/base/fortran_string.h"
#include "runtime/export.h"

#include <limits.h>
#include <string.h>

/* Heads the definition of a procedure that gptl.inc declares. */
#define FORTRAN(type, name, ...)      \
    PUBLIC type name##_(__VA_ARGS__); \
    PUBLIC type name##_(__VA_ARGS__)

/* Blanks at the end count, but a NUL ends the string. */
static inline size_t string_length(const char *text, int length)
{
    return strnlen(text, fortran_length(length));
}

/* As in OPEN, blanks at the end of a file's name do not count. */
static inline int path_length(const char *text, int length)
{
    return (int)fortran_trimmed(text, fortran_length(length));
}

/* A C string that lasts to the end of the block. One that is cut is too long for any use. */
#define C_STRING(text, length) copy_string((char[PATH_MAX + 1]){0}, text, length)

static inline const char *copy_string(char *zeroed, const char *text, int length)
{
    return memcpy(zeroed, text, string_length(text, length < PATH_MAX ? length : PATH_MAX));
}

#endif
