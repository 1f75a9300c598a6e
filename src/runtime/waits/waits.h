/* Times the calls in which a thread can block. Both functions keep errno, make no cancellation
 * point, and may be called in a signal handler. */
#ifndef SONDE_WAITS_WAITS_H
#define SONDE_WAITS_WAITS_H

#include "common/base/wait_kind.h"
#include "runtime/core/export.h"

#include <stdint.h>

/* One call, on its wrapper's stack. The wrapper fills in the first four fields. */
struct wait_call {
    const char *name; /* a string constant: "read" */
    enum wait_kind kind;
    uintptr_t site;   /* the wrapper's return address */
    uintptr_t object; /* a lock's address, a descriptor for I/O, or 0 */
    uint64_t start;   /* on the region clock; 0 if the call is not being timed */
};

void wait_begin(struct wait_call *call) EXPORTED(wait_begin);
void wait_end(struct wait_call *call, uint64_t bytes) EXPORTED(wait_end);

#endif
