/* Sonde's handler stays installed for the sampling signal, and for SIGIO in place of the default
 * action, while glibc and the program see and get the actions that they set. */
#ifndef SONDE_SAMPLER_SIGNAL_ACTION_H
#define SONDE_SAMPLER_SIGNAL_ACTION_H

#include "runtime/export.h"

#include <signal.h>
#include <stdbool.h>

void signal_action_init(void);

/* Takes the sampling signal back from a handler that was set behind sonde's back, as glibc's is by
 * the first pthread_cancel. That handler then gets the signals that are not sonde's. */
void signal_action_reclaim(void) EXPORTED(signal_action_reclaim);

/* sigaction, by way of `real`. */
int signal_action_change(int (*real)(int, const struct sigaction *, struct sigaction *), int number,
                         const struct sigaction *action, struct sigaction *old)
    EXPORTED(signal_action_change);

/* After a call like signal has replaced `old`: returns that as the program should see it. */
sighandler_t signal_action_replaced(int number, sighandler_t old) EXPORTED(signal_action_replaced);

/* Does with a signal that is not sonde's what would be done without sonde. */
void signal_action_forward(int number, siginfo_t *info, void *context);

/* From now on, no sample is taken in a handler that runs on an alternate stack. */
void signal_action_spare_alternate_stacks(void);

#endif
