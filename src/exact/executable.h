/* Whether the CPU would run the bytes at an address: a jump into data must fault as it does
 * natively. Call with the lock held. */
#ifndef SONDE_EXACT_EXECUTABLE_H
#define SONDE_EXACT_EXECUTABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* True too if there is no way to tell. */
bool is_executable(uintptr_t address);

/* This memory has been made executable. */
void executable_add(uintptr_t start, size_t size);

/* This memory's protection may have changed. */
void executable_forget(uintptr_t start, uintptr_t end);

#endif
