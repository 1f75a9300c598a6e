/* Finds sonde's own files, relative to the running command, so that the tree can be moved. */
#ifndef SONDE_LAUNCH_INSTALLATION_H
#define SONDE_LAUNCH_INSTALLATION_H

#include "common/base/error.h"

#include <limits.h>

/* Relative to the lib folder. */
#define RUNTIME_FILE "libsonde.so.1"
#define PRELOAD_FILE "sonde/libsonde-preload.so"
#define HEAP_PRELOAD_FILE "sonde/libsonde-preload-heap.so" /* the longest name */
#define COUNTING_PRELOAD_FILE "sonde/libsonde-count.so"
#define TRANSLATOR_FILE "sonde/libsonde-exact.so"

struct installation {
    char command[PATH_MAX];
    char lib[PATH_MAX];
};

/* Fails if the runtime or the preload is missing. */
int installation_find(struct installation *installation, struct error *error);
/* Fails if a part that exact counting needs is missing. */
int installation_check_counting(const struct installation *installation, struct error *error);
/* Fails if the preload for --heap is missing. */
int installation_check_heap(const struct installation *installation, struct error *error);

#endif
