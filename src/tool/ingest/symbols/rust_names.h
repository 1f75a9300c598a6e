/* Rust's two manglings: v0, and the older one, which is C++'s with escapes and a hash. The only C
 * library for them, libiberty, cannot be linked dynamically. */
#ifndef SONDE_SYMBOLS_RUST_NAMES_H
#define SONDE_SYMBOLS_RUST_NAMES_H

#include "common/base/arena.h"

#include <stdbool.h>

bool rust_is_v0(const char *symbol);

/* These give a full name, or NULL if it is none of theirs. The second takes what the demangler
 * for C++ made of a symbol; it keeps the hash, which alone tells instances apart. */
const char *rust_demangle_v0(struct arena *arena, const char *symbol);
const char *rust_unescape(struct arena *arena, const char *demangled);

/* `<Grid<f64> as Solver>::step` becomes `Grid<f64>::step`, with long arguments cut. */
const char *rust_short_name(struct arena *arena, const char *full_name);

#endif
