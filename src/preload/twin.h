/* A namespace of dlmopen has a libc of its own, with its own heap, streams, environment and errno.
 * Its calls must go back to it, so it gets stand-ins of its own: a copy of libsonde-twin.so. Twins
 * are loaded beside the preload, where they share its runtime and no namespace can see them. */
#ifndef SONDE_PRELOAD_TWIN_H
#define SONDE_PRELOAD_TWIN_H

#include "preload/dynamic.h"
#include "runtime/export.h"

#define TWIN_FILE "libsonde-twin.so"

struct twin_order {
    struct dynamic libc;    /* is being relocated, before any library that needs it */
    struct dynamic preload; /* the twin stands in for the functions that this does */
    void (*expect_namespace)(void);
};

/* A twin may serve another libc once the last is unloaded. */
typedef void twin_entry(const struct twin_order *order);
twin_entry twin_serve EXPORTED(twin_serve);

#endif
