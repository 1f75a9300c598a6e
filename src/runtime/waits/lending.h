/* Between a thread's sites and the slots of quick.h. Whatever is about to use the thread's state,
 * in a signal handler too, first takes over the call that a stand-in has left open there; that
 * stand-in then ends it the slow way. The caller holds the thread's call track. */
#ifndef SONDE_WAITS_LENDING_H
#define SONDE_WAITS_LENDING_H

#include "runtime/waits/quick.h"

/* Lets the site's slot count its next calls, if they may repeat its last. With `evicts`, even if
 * another site is using it. */
void lending_give(struct thread *thread, struct wait_site *site, enum wait_kind kind, bool evicts);

/* Returns to the site the calls that its slot has not used. */
void lending_take_back(struct thread_waits *waits, struct wait_site *site);

/* Whether a stand-in has left a call open. */
static inline bool lending_has_open_call(const struct thread_waits *waits)
{
    return waits->quick && waits->quick->position;
}

/* Makes that the thread's open call. There must be no other. */
void lending_take_over(struct thread_waits *waits);

/* In the thread itself: first, and last. */
void lending_start(struct thread *thread);
void lending_finish(struct thread *thread);

#endif
