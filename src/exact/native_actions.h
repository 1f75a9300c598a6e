/* Threads that run natively install signal handlers too, which a translated thread may then have
 * to run. libc has one place that makes that system call, and it is sent to the translator. */
#ifndef SONDE_EXACT_NATIVE_ACTIONS_H
#define SONDE_EXACT_NATIVE_ACTIONS_H

#include "runtime/core/kernel_action_x86_64.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Call with the lock held. May fail, as with a libc whose code has another shape. */
void native_actions_follow(void);
bool native_actions_are_followed(void);

/* Called by glue_native_action, with the arguments of rt_sigaction. */
long native_action_change(int number, uintptr_t action, uintptr_t old, size_t mask_size);

/* The same for sonde's own code, which may be running translated. */
long native_action_change_here(int number, const struct kernel_action *action,
                               struct kernel_action *old);

/* Whether the jump in libc lies in this range. */
bool native_actions_has_changed(uintptr_t start, size_t size);

/* Like read_memory, but gives the code as it was before that change. */
size_t read_code(uint8_t *to, uintptr_t from, size_t size);

#endif
