/* Gives the libc of each new namespace a twin: see preload/twin.h. */
#ifndef SONDE_PRELOAD_LOADER_TWINS_H
#define SONDE_PRELOAD_LOADER_TWINS_H

/* Call before a dlmopen that makes a namespace. It keeps errno, and may clear dlerror. */
void twins_expect_namespace(void);

#endif
