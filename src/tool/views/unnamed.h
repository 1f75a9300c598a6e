/* What can be said of functions that have no symbol. */
#ifndef SONDE_VIEWS_UNNAMED_H
#define SONDE_VIEWS_UNNAMED_H

#include "tool/views/selection.h"

/* By function, for the caller to free: for one without a name, the named function that is nearest
 * above it in most of its own time. Otherwise NONE. */
uint32_t *unnamed_find_callers(const struct selection *selection);

#endif
