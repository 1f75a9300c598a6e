/* Memory for sets. A recording makes them before libc is set up and in the children of forks,
 * where the program's own malloc may be unready or locked. */
#ifndef SONDE_COUNTERS_MEMORY_H
#define SONDE_COUNTERS_MEMORY_H

#include "runtime/export.h"

#include <stddef.h>

/* Zeroed; NULL if there is none. */
void *counter_allocate(size_t size) EXPORTED(counter_allocate);
/* Accepts NULL. */
void counter_release(void *memory) EXPORTED(counter_release);

#endif
