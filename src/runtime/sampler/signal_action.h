/* Sonde's handler stays installed, while the program sees and gets the actions that it set. */
#ifndef SONDE_SAMPLER_SIGNAL_ACTION_H
#define SONDE_SAMPLER_SIGNAL_ACTION_H

#include "runtime/export.h"

#include <signal.h>
#include <stdbool.h>

void signal_action_init(void);

/* sigaction, by way of `real` for every signal but the sampling one. */
int signal_action_change(int (*real)(int, const struct sigaction *, struct sigaction *), int number,
                         const struct sigaction *action, struct sigaction *old)
    EXPORTED(signal_action_change);

/* Whether the program has a handler of its own for the sampling signal. */
bool signal_action_is_handled(void);

/* Does with a signal that is not sonde's what the program asked for. */
void signal_action_forward(int number, siginfo_t *info, void *context);

/* From now on, no sample is taken in a handler that runs on an alternate stack. */
void signal_action_spare_alternate_stacks(void);

#endif
