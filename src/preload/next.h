/* The functions that the preload stands in for. A file declares each with NEXT(name), defines it
 * as INTERPOSED, and reaches the next library's as REAL(name). That is found on first use, which
 * may be in a signal handler or after a fork. */
#ifndef SONDE_PRELOAD_NEXT_H
#define SONDE_PRELOAD_NEXT_H

#include "preload/dynamic.h"

#include <stdbool.h>
#include <stddef.h>

#define INTERPOSED __attribute__((visibility("default")))

/* It holds its names, since pointers to them would cost every exec a relocation each. */
struct next {
    void *address;
    char symbol[32];
    char version[16]; /* empty, but for a name that glibc has under two ABIs */
};

#define NEXT_AS(name, symbol, version) \
    static struct next next_##name     \
        __attribute__((section("sonde_next"), used, aligned(8))) = {NULL, symbol, version}
#define NEXT_VERSIONED(name, version) NEXT_AS(name, #name, version)
#define NEXT(name) NEXT_VERSIONED(name, "")

#define REAL(name) ((__typeof__(name) *)next_address(&next_##name))

/* Whether REAL(name) is the C library's, and not that of a sanitizer or another preload. */
#define REAL_IS_LIBCS(name) next_is_libcs(next_##name.symbol)

void *next_find(struct next *next);
bool next_is_libcs(const char *name);

/* The first object after the preload that defines `name`, or else libc. */
struct dynamic next_object(const char *name);

struct dynamic next_libc(void);

/* The C library's own function, whatever lies between. */
void *next_in_libc(struct next *next);

/* Finds them all now, as must be done before libc's symbols are changed. */
void next_find_all(void);

/* For a twin: from now on, all its next functions are those of `libc`. */
void next_keep_to(const struct link_map *libc);

static inline void *next_address(struct next *next)
{
    void *address = __atomic_load_n(&next->address, __ATOMIC_RELAXED);

    return __builtin_expect(address != NULL, 1) ? address : next_find(next);
}

#endif
