/* The handler runs on an alternate stack, since a coroutine's may have no room for it. Sonde's
 * own is hidden from the program, and gives way to the program's. */
#ifndef SONDE_SAMPLER_SIGNAL_STACK_H
#define SONDE_SAMPLER_SIGNAL_STACK_H

#include "runtime/core/thread.h"

void signal_stack_install(struct thread *thread);

/* Whether a thread that has this alternate stack, or none, can take sonde's handler. */
bool signal_stack_suits(const stack_t *stack);

/* False if the caller is running on it. */
bool signal_stack_remove(struct thread *thread);

/* sigaltstack, by way of `real`. */
int signal_stack_change(int (*real)(const stack_t *, stack_t *), const stack_t *stack, stack_t *old)
    EXPORTED(signal_stack_change);

#endif
