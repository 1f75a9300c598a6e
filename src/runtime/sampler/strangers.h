/* Threads whose start nothing could see, such as those of an inline clone. A recorded thread
 * notices them on a tick, and sets a timer on each one's CPU clock. So only one that computes is
 * signalled, and never in a blocking call. It joins the recording from the handler, as a bare
 * thread. */
#ifndef SONDE_SAMPLER_STRANGERS_H
#define SONDE_SAMPLER_STRANGERS_H

#include "runtime/core/thread.h"

#include <ucontext.h>

/* For the caller's tick with that number. */
void strangers_tick(uint64_t tick);

/* False if the signal is not from such a timer. Uses no thread-local variable. */
bool strangers_take_signal(const siginfo_t *info, ucontext_t *context);

#endif
