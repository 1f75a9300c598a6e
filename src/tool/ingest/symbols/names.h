/* Turns the linker's names for functions into the names that their authors know. */
#ifndef SONDE_SYMBOLS_NAMES_H
#define SONDE_SYMBOLS_NAMES_H

#include "common/base/arena.h"

#include <stdbool.h>
#include <stdint.h>

/* As in struct function. */
struct names {
    const char *name, *full_name, *symbol_name;
};

/* `line` is where the function is defined, or 0. It tells lambdas and OpenMP bodies apart. */
struct names names_of_symbol(struct arena *arena, const char *symbol, uint32_t line);
/* The names of an OpenMP body inside `parent`, which may be NULL. With no line it is told from the
 * others by `number`, if that is not 0. */
struct names names_of_openmp_body(struct arena *arena, const struct names *parent,
                                  const char *symbol, uint32_t line, unsigned long number);

/* The length of a symbol without its version and the suffixes that mark a clone. */
size_t name_source_length(const char *symbol);
bool name_is_clone(const char *symbol);
bool name_is_mangled(const char *symbol);
/* GCC names an OpenMP body after the function around it; older Clang does not. */
bool name_is_openmp_body(const char *symbol);
bool name_is_orphan_openmp_body(const char *symbol);
/* 0 for a name that a user would write; more for each sign that it is an internal alias. */
int name_obscurity(const char *symbol);

#endif
