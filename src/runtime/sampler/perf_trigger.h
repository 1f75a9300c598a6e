/* The one call of triggers.c for a file that cannot include <signal.h>. */
#ifndef SONDE_SAMPLER_PERF_TRIGGER_H
#define SONDE_SAMPLER_PERF_TRIGGER_H

#include "runtime/export.h"

/* Closes the caller's perf event. The timer takes over for good, since each change of trigger
 * would move up to a period of time to the code that follows. */
void trigger_give_up_perf(void) EXPORTED(trigger_give_up_perf);

#endif
