/* Who took a lock. Unoptimised C++ takes one through several thin functions of its library, so a
 * taker is either the call's site or the number of a short chain of calls. */
#ifndef SONDE_WAITS_TAKERS_H
#define SONDE_WAITS_TAKERS_H

#include "common/stream/wait_record.h"
#include "runtime/core/export.h"

#include <stddef.h>

/* What a function that keeps a frame pointer points it at. */
struct linked_frame {
    const struct linked_frame *caller;
    uintptr_t return_address;
};

/* `frame` is whatever the frame pointer held at `site`. Gives 48 bits, and 0 for an unknown taker.
 * Keeps errno, and may be called in a signal handler. */
uintptr_t taker_at(uintptr_t site, const struct linked_frame *frame) EXPORTED(taker_at);

/* Its return address at `depth`, which counts from the innermost; 0 past the last. */
uintptr_t taker_call(uintptr_t taker, size_t depth);

#endif
