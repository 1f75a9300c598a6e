/* A wait whose mask lets in a pending signal that is ignored is interrupted, and the kernel makes
 * it again unless a handler has run. A tick inside the call would run sonde's, and so cause EINTR.
 */
#ifndef SONDE_SAMPLER_MASKED_WAIT_H
#define SONDE_SAMPLER_MASKED_WAIT_H

#include "runtime/export.h"

#include <signal.h>
#include <stdbool.h>

/* True if it has held off the caller's ticks. They come back by themselves if the wait is left by a
 * jump, and else at masked_wait_end. `mask` is the program's, and may be any pointer. */
bool masked_wait_begin(const sigset_t *mask) EXPORTED(masked_wait_begin);
void masked_wait_end(void) EXPORTED(masked_wait_end);

#endif
