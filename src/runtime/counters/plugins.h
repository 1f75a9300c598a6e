/* Whether counters may load the libraries that only some events need. A forked child inherits the
 * loader as it was, in the middle of another thread's call. */
#ifndef SONDE_COUNTERS_PLUGINS_H
#define SONDE_COUNTERS_PLUGINS_H

#include "runtime/counters/source.h"

/* Any dlopen would end the process, for a half-made list of objects. */
bool plugins_is_loader_torn(void);

/* Fails for that, and if the dlopen of a new library would hang on the loader's lock. */
int plugins_check_loader(struct counter_problem *problem);

#endif
