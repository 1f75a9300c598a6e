/* Takes a signal from its thunk to the program's handler. One that interrupted translated code gets
 * the context that it would get natively, and runs translated too. */
#ifndef SONDE_EXACT_DELIVERY_H
#define SONDE_EXACT_DELIVERY_H

#include "exact/block.h"
#include "exact/context.h"
#include "runtime/core/kernel_action_x86_64.h"

/* Called by glue_on_signal with all signals blocked, and the `mask` that was in force before. It
 * returns, with the frame's siginfo, only if the handler is to run natively. */
siginfo_t *signal_arrive(int number, ucontext_t *frame, const struct kernel_action *action,
                         unsigned long mask);

/* Called by glue_enter_handler. */
void signal_enter_handler(int number, ucontext_t *frame, const struct kernel_action *action,
                          unsigned long mask);

/* See translation_pass_signal. */
void delivery_take_over(int number, ucontext_t *frame, struct kernel_action *action);

/* Where a handler's return leads. */
struct target delivery_return_target(const ucontext_t *frame);

#endif
