/* The program's signal handlers are installed behind thunks. When one interrupts translated code,
 * it gets the context that it would get natively, and runs translated too. */
#ifndef SONDE_EXACT_SIGNALS_H
#define SONDE_EXACT_SIGNALS_H

#include "exact/block.h"
#include "exact/context.h"

#include <signal.h>

/* Call these three with the lock held. */
void signals_wrap_all(void);
long signals_change_action(int number, uintptr_t action, uintptr_t old, size_t mask_size);
/* The handler that a thunk leads to; any other address as it is. */
uintptr_t signals_behind_thunk(uintptr_t address);

/* Where a handler's return leads. */
struct target signals_return_target(const ucontext_t *frame);

struct action;

/* Called by glue_on_signal. The first sets the handler's mask if it is to run natively. */
bool signal_is_translated(int number, siginfo_t *info, ucontext_t *interrupted,
                          const struct action *action);
void signal_enter_handler(int number, siginfo_t *info, ucontext_t *interrupted,
                          const struct action *action);

#endif
