/* Tells a thread's call stacks apart without walking them again, by keeping their proofs. A stack's
 * key is a hash of its frames, and never 0. The caller holds the thread's call track. */
#ifndef SONDE_CORE_KNOWN_STACKS_H
#define SONDE_CORE_KNOWN_STACKS_H

#include "runtime/core/linked_frame.h"
#include "runtime/core/thread.h"

/* The stack that called the function with this frame; its key is 0 if it is not known. */
struct stack_token known_stack_find(const struct thread *thread, const struct linked_frame *own);

/* Whether that is the token's stack. */
bool known_stack_is(const struct stack_token *token, const struct linked_frame *own)
    EXPORTED(known_stack_is);

/* Walks it into the call track's frames, and gives their depth. */
struct stack_token known_stack_walk(struct thread *thread, const struct linked_frame *own,
                                    size_t *depth);

/* Whether the thread's walks have taken less than their share of its time. */
static inline bool known_stacks_can_walk(const struct thread *thread)
{
    return thread->waits.walk_credit_ns > 0;
}

void known_stacks_free(struct thread *thread);

#endif
