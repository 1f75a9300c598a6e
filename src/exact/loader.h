/* Asks the loader about its objects, safely across forks. A child inherits the loader's lock as it
 * was, so it would hang on one that another thread held just then. */
#ifndef SONDE_EXACT_LOADER_H
#define SONDE_EXACT_LOADER_H

#include <stdbool.h>

/* Differs from the last answer if an object may have been unloaded since. */
unsigned long long loader_unloads(void);

/* Whether a loaded object is known to have this text in its path. */
bool loader_has(const char *name);

#endif
