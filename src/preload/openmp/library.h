/* Finds the OpenMP library that a call would have reached without sonde. A process may have
 * several, each seen only by the plug-ins that brought it. */
#ifndef SONDE_PRELOAD_OPENMP_LIBRARY_H
#define SONDE_PRELOAD_OPENMP_LIBRARY_H

#include <stdbool.h>
#include <stdint.h>

enum gomp_function {
#define FUNCTION(name, version) AT_##name,
#include "preload/openmp/gomp_each.h"
    GOMP_FUNCTIONS
};

struct gomp_library {
    void *functions[GOMP_FUNCTIONS];
    bool is_llvm; /* it reports through OMPT, so its GOMP_ calls are only passed on */
    struct gomp_library *next;
};

/* One that the program started with comes first in every lookup. */
extern const struct gomp_library *_Atomic gomp_library_of_all __attribute__((visibility("hidden")));
const struct gomp_library *gomp_library_find(uintptr_t caller, const struct gomp_library *likely);

/* The library of the code at `caller`. A tail call hides the true caller, so `likely`, which may
 * be NULL, serves code that has no library, or is not yet known to have one. */
static inline const struct gomp_library *gomp_library_of(uintptr_t caller,
                                                         const struct gomp_library *likely)
{
    const struct gomp_library *library = gomp_library_of_all;

    return library ? library : gomp_library_find(caller, likely);
}

#endif
