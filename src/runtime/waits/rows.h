/* A thread's totals: a row for each call, stack, lock or file, and holder. The caller holds the
 * thread's call track. */
#ifndef SONDE_WAITS_ROWS_H
#define SONDE_WAITS_ROWS_H

#include "runtime/core/thread.h"
#include "runtime/waits/names.h"
#include "runtime/waits/waits.h"

static inline uint64_t key_with(uint64_t key, uint64_t value)
{
    key = (key ^ value) * 0x9e3779b97f4a7c15ULL;
    return (key ^ key >> 32) | 1ULL << 63;
}

static inline uint64_t site_key_of(const struct wait_call *call)
{
    return key_with(call->frame->return_address, (uintptr_t)call->name << 16);
}

/* The call's site, which stays in place until the next is asked for; NULL if there is no room. */
struct wait_site *rows_site(struct thread *thread, const struct wait_call *call);

/* How much of its stack a call's row has. */
enum row_detail {
    ROW_BY_SITE,
    ROW_BY_STACK, /* unless it needs a walk, and those have taken their share of the time */
    ROW_BY_STACK_AT_ANY_COST,
};

/* NULL if there is no room. `stack` is set to that of the row. */
struct raw_wait *rows_find(struct thread *thread, const struct wait_site *site,
                           const struct wait_call *call, const struct file_name *file,
                           enum row_detail detail, struct stack_token *stack);

void rows_start(struct thread_waits *waits);
void rows_free(struct thread_waits *waits);

#endif
