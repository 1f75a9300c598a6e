/* The functions that the preload stands in for. A file declares each with NEXT(name), defines it
 * as INTERPOSED, and reaches the next library's as REAL(name). */
#ifndef SONDE_PRELOAD_NEXT_H
#define SONDE_PRELOAD_NEXT_H

#include <stddef.h>

#define INTERPOSED __attribute__((visibility("default")))

struct next {
    void *address;
    void (*stand_in)(void);
    const char *name;
    const char *old_version, *version; /* for a name that glibc has under two ABIs */
};

#define NEXT_AS(name, symbol, old_version, version)                                             \
    static struct next next_##name __attribute__((section("sonde_next"), used, aligned(8))) = { \
        NULL, (void (*)(void))(name), symbol, old_version, version}
#define NEXT_VERSIONED(name, old_version, version) NEXT_AS(name, #name, old_version, version)
#define NEXT(name) NEXT_VERSIONED(name, NULL, NULL)

#define REAL(name) \
    ((__typeof__(name) *)(next_##name.address ? next_##name.address : next_find(&next_##name)))

void *next_find(struct next *next);

/* Finds them all now: the loader's lock must not be taken in a handler or after a fork. */
void next_find_all(void);

#endif
