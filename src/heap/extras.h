/* An allocator's other ways in: its own operator new and delete, calls such as jemalloc's mallocx,
 * and second names for malloc and free. The preload cannot define these, since programs test for
 * them and libraries bring their own. So the allocator's symbols are pointed at stand-ins. */
#ifndef SONDE_HEAP_EXTRAS_H
#define SONDE_HEAP_EXTRAS_H

#include "preload/dynamic.h"

/* Call while the process has one thread. False if some calls will pass the stand-ins by. */
bool extras_redirect(const struct dynamic *allocator);

#endif
