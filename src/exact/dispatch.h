/* Decides where a thread goes when it leaves the code cache. All of this runs on the context's
 * stack with signals blocked. */
#ifndef SONDE_EXACT_DISPATCH_H
#define SONDE_EXACT_DISPATCH_H

#include "exact/block.h"
#include "exact/context.h"

/* Called by glue_leave_cache. */
void dispatch(struct context *context);

/* These set the context's destination. Call with the lock held. */
void dispatch_to(struct context *context, struct target target);
void dispatch_natively(struct context *context, uintptr_t address, enum exact_trouble trouble);

/* Marks the thread's counts as incomplete. */
void dispatch_trouble(struct context *context, uintptr_t address, enum exact_trouble trouble);

/* Hands the observer, if there is one, a thread's counters. */
void dispatch_harvest(const struct context *context);

/* The same for all threads, before the process ends or tries an exec. */
void dispatch_ending(const struct context *context, bool is_exit);

#endif
