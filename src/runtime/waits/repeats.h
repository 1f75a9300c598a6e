/* A language's run time makes all of a program's reads and writes from one site, which says nothing
 * of the caller. So the stacks that lead there are kept with their proofs, and a call that repeats
 * one gets its row without a walk. The caller holds the thread's call track. */
#ifndef SONDE_WAITS_REPEATS_H
#define SONDE_WAITS_REPEATS_H

#include "runtime/core/thread.h"
#include "runtime/waits/waits.h"

/* Whether the call is such a one. */
bool repeats_suit(const struct wait_call *call);

/* `site` is the call's current slot. NULL if its stack is not known. */
struct raw_wait *repeats_find(struct thread_waits *waits, const struct wait_slot *site,
                              const struct wait_call *call);

/* Whether to walk a stack that is not known. Too many different ones would make that costly. */
bool repeats_can_afford(const struct thread_waits *waits);

/* Keeps the call's stack, whose row is `row`. */
void repeats_learn(struct thread *thread, const struct wait_call *call, struct raw_wait *row);

void repeats_free(struct thread_waits *waits);

#endif
