/* A thread's totals: a row for each call, stack, lock or file, and holder. The caller holds the
 * thread's call track. */
#ifndef SONDE_WAITS_ROWS_H
#define SONDE_WAITS_ROWS_H

#include "runtime/core/thread.h"
#include "runtime/waits/names.h"
#include "runtime/waits/waits.h"

/* The call's site, which stays in place until another is added; NULL if there is no room. */
struct wait_site *rows_site(struct thread *thread, const struct wait_call *call);

/* One that the thread has. */
struct wait_site *rows_site_with(const struct thread_waits *waits, uint64_t key);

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
