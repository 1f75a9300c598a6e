/* What the runtime knows of the counting translator, which is a plug-in. */
#ifndef SONDE_CORE_TRANSLATION_H
#define SONDE_CORE_TRANSLATION_H

#include "runtime/export.h"

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

struct translator {
    /* Turns a signal's context into what it would be in the program's own code. */
    void (*map_context)(ucontext_t *context);
    /* The program's signal handler that an installed one stands for, or else that one. */
    uintptr_t (*handler_behind)(uintptr_t handler);
};

/* Call before a thread runs translated. Samples then get the program's own stacks, and the times
 * of this process and its forks are labelled as perturbed. */
void translation_announce(const struct translator *translator) EXPORTED(translation_announce);

/* Whether any thread of the process has run translated. */
bool translation_has_begun(void) EXPORTED(translation_has_begun);

/* Both return their first argument if there is no translator. */
const ucontext_t *translation_map_context(const ucontext_t *context, ucontext_t *copy);
uintptr_t translation_handler_behind(uintptr_t handler);

#endif
