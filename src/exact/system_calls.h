/* The system calls that the translator has to see: those on signals, threads and code's memory. */
#ifndef SONDE_EXACT_SYSTEM_CALLS_H
#define SONDE_EXACT_SYSTEM_CALLS_H

#include "exact/block.h"
#include "exact/context.h"

void system_calls_init(void);

/* Makes the call at `at`, or sends the thread to make it. Call with the lock held. */
void system_call_make(struct context *context, struct target at);

/* Called by glue_clone, with the stack pointer that the kernel gave the child. */
void start_child(struct context *child, uintptr_t stack);

#endif
