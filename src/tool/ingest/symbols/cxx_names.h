/* Shortens C++ names to what fits in a table. */
#ifndef SONDE_SYMBOLS_CXX_NAMES_H
#define SONDE_SYMBOLS_CXX_NAMES_H

#include "common/base/arena.h"

#include <stdint.h>

/* Drops the return type, parameters, qualifiers, ABI tags and unnamed or versioning namespaces,
 * and abridges long template arguments. A lambda is "{lambda:LINE}", or "{lambda#N}" if `line`
 * is 0. Any text is accepted. */
const char *cxx_short_name(struct arena *arena, const char *full_name, uint32_t line);

#endif
