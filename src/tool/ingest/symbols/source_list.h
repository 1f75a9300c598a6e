/* The source files that an object was built from. The object is read and not mapped, so it may be
 * written over meanwhile. */
#ifndef SONDE_SYMBOLS_SOURCE_LIST_H
#define SONDE_SYMBOLS_SOURCE_LIST_H

#include <stdint.h>

/* About how long listing them takes, in nanoseconds; 0 if it has no line tables. */
uint64_t source_list_cost(int file);

/* Calls `visit` once with each absolute path. */
void source_list_visit(int file, void (*visit)(void *context, const char *path), void *context);

#endif
