/* The exact peak of a level that many threads raise and lower, without a counter that they share.
 * What is given back stays in a purse as credit, and spending credit cannot pass the peak. Only a
 * purse that runs dry turns to the gauge, which calls in all credit before it raises the peak. */
#ifndef SONDE_HEAP_GAUGE_H
#define SONDE_HEAP_GAUGE_H

#include "heap/lock.h"

/* Serves one gauge, from any thread. Starts zeroed. */
struct purse {
    _Atomic uint64_t credit;
    struct purse *next;
};

/* The peak is the level, plus `room`, plus all credit. Starts zeroed, but for `peak`. */
struct gauge {
    _Atomic uint64_t *peak;
    struct purse *_Atomic creditors;
    _Atomic uint64_t room;
    struct lock lock;
};

/* Returns whether that made a new peak. */
bool gauge_raise(struct gauge *gauge, struct purse *purse, uint64_t amount);
void gauge_lower(struct gauge *gauge, struct purse *purse, uint64_t amount);

#endif
