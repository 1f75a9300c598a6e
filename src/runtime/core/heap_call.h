/* What the stand-ins of --heap keep for each thread. It is here because libraries that are loaded
 * later use it too, and their own variables would take from the room that the loader keeps for the
 * program's. */
#ifndef SONDE_CORE_HEAP_CALL_H
#define SONDE_CORE_HEAP_CALL_H

#include "runtime/export.h"

#include <stdbool.h>

struct heap_call {
    /* An allocator may make one call out of another, and a signal handler may interrupt one. */
    volatile bool is_inside;
    bool is_for_sonde; /* what is allocated meanwhile is not the program's */
    const void *last_counted;
};

extern _Thread_local struct heap_call heap_call EXPORTED(heap_call);

#endif
