/* What the runtime knows of the counting translator, which is a plug-in. */
#ifndef SONDE_CORE_TRANSLATION_H
#define SONDE_CORE_TRANSLATION_H

#include "runtime/core/kernel_action_x86_64.h"
#include "runtime/export.h"

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

/* As the functions below. The first changes the context in place, and needs all signals blocked. */
struct translator {
    void (*map_context)(ucontext_t *context);
    uintptr_t (*map_address)(uintptr_t address);
    long (*change_action)(int number, const struct kernel_action *action,
                          struct kernel_action *old);
    void (*take_signal)(int number, ucontext_t *frame, struct kernel_action *action);
};

/* Call before a thread runs translated. Samples then get the program's own stacks, and the times
 * of this process and its forks are labelled as perturbed. */
void translation_announce(const struct translator *translator) EXPORTED(translation_announce);

/* Whether any thread of the process has run translated. */
bool translation_has_begun(void) EXPORTED(translation_has_begun);

/* Both give what would be in the program's own code; their first argument with no translator. */
uintptr_t translation_map_address(uintptr_t address);
const ucontext_t *translation_map_context(const ucontext_t *context, ucontext_t *copy);

/* rt_sigaction, such that the translator knows of the handler. */
long translation_change_action(int number, const struct kernel_action *action,
                               struct kernel_action *old);

/* For a native handler that has all signals blocked, and is about to pass its signal on to
 * `action`. If the signal interrupted translated code, the translator does so and this does not
 * return. Otherwise it only takes the translator's thunk out of `action`. */
void translation_pass_signal(int number, ucontext_t *frame, struct kernel_action *action);

#endif
