/* The program's signal handlers are installed behind thunks. When one interrupts translated code,
 * it gets the context that it would get natively, and runs translated too. */
#ifndef SONDE_EXACT_SIGNALS_H
#define SONDE_EXACT_SIGNALS_H

#include "runtime/core/kernel_action_x86_64.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Call these four with the lock held. The first two return whether a handler lacked its thunk. */
bool signals_wrap(int number);
bool signals_wrap_all(void);
bool signals_is_handled(int number);
long signals_change_action(int number, uintptr_t action, uintptr_t old, size_t mask_size);

/* The program's action that the thunk at this address stands for; NULL if none is there. */
const struct kernel_action *signals_action_at(uintptr_t address);

/* Turns an installed action into what the program set. */
void signals_unwrap(struct kernel_action *action);

#endif
