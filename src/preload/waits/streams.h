/* Counts what stdio reads and writes. */
#ifndef SONDE_PRELOAD_WAITS_STREAMS_H
#define SONDE_PRELOAD_WAITS_STREAMS_H

#include "preload/dynamic.h"

/* `is_sealed` is false while the loader has yet to make the library's tables read-only. */
void streams_watch(const struct dynamic *libc, bool is_sealed);

#endif
