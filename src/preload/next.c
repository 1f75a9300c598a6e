#include "preload/next.h"

#include "runtime/core/recording.h"

#include <dlfcn.h>

extern struct next __start_sonde_next[] __attribute__((visibility("hidden")));
extern struct next __stop_sonde_next[] __attribute__((visibility("hidden")));

/* dlvsym alone would pass by a sanitizer's wrapper, and before glibc 2.36 dlsym gives the oldest
 * version. */
void *next_find(struct next *next)
{
    void *address = dlsym(RTLD_NEXT, next->name);

    if (next->version && address == dlvsym(RTLD_NEXT, next->name, next->old_version))
        address = dlvsym(RTLD_NEXT, next->name, next->version);
    return next->address = address;
}

static uintptr_t behind_stand_in(uintptr_t address)
{
    for (const struct next *next = __start_sonde_next; next < __stop_sonde_next; next++)
        if ((uintptr_t)next->stand_in == address && next->address)
            return (uintptr_t)next->address;
    return address;
}

void next_find_all(void)
{
    recording.behind_stand_in = behind_stand_in;
    for (struct next *next = __start_sonde_next; next < __stop_sonde_next; next++)
        next_find(next);
}
