/* The assembly code between the program, the code cache and the translator. */
#ifndef SONDE_EXACT_GLUE_H
#define SONDE_EXACT_GLUE_H

#include "exact/context.h"

#pragma GCC visibility push(hidden)

/* Where stubs jump. It saves the program's state, blocks signals, calls dispatch() on the
 * context's stack, and resumes. Signals can arrive in three stretches of it: */
void glue_leave_cache(void);        /* the registers are the program's */
extern const char glue_saved[];     /* from here, they are in the context */
extern const char glue_restoring[]; /* from here, they are in the context, as is the new pc */
extern const char glue_end[];

/* A destination that clears the base of %gs and goes on natively at the context's pc. */
void glue_give_back_gs(void);

/* Returns to its caller in translated code. `translated_return` is the copy of glue_return. */
void glue_enter(const void *translated_return);
void glue_return(void);

/* The translator sends this one to its own native code, so it returns to its caller there. */
void glue_escape(void);

/* NULL natively; the translator runs glue_own_context in its place. */
struct context *glue_context_if_translated(void);
struct context *glue_own_context(void);

/* Where the thunks of signal handlers jump, with the signal in %r8 and their action in %r9. Other
 * signals can arrive until the second label; %rdx is still the caller's until the first. */
void glue_on_signal(void);
extern const char glue_signal_from_kernel[], glue_signal_blocked[];

/* Calls signal_enter_handler on the context's stack, and resumes. */
struct kernel_action;
_Noreturn void glue_enter_handler(int number, ucontext_t *frame, const struct kernel_action *action,
                                  unsigned long mask);

/* Where libc jumps in place of its rt_sigaction call. It goes on at `native_action_return`. */
void glue_native_action(void);
extern uintptr_t native_action_return;

/* Makes a clone, clone3 or vfork call with the parent's registers. The child never touches the
 * stack that it was given, and calls start_child(child) on its context's. */
long glue_clone(const struct context *parent, struct context *child);

_Noreturn void glue_sigreturn(const ucontext_t *frame);

/* Gives the context back, and makes the call in its %rax. */
_Noreturn void glue_exit_thread(void);

#pragma GCC visibility pop

#endif
