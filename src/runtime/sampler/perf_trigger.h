/* The one call of triggers.c for a file that cannot include <signal.h>. */
#ifndef SONDE_SAMPLER_PERF_TRIGGER_H
#define SONDE_SAMPLER_PERF_TRIGGER_H

#include "runtime/export.h"

/* Closes the caller's perf event. The timer takes over, and opens another on a later tick. */
void trigger_renew_perf(void) EXPORTED(trigger_renew_perf);

#endif
