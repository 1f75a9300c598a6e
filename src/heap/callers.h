/* Finds the tally for an allocation, from a thread's recent walks where one is proven to hold. */
#ifndef SONDE_HEAP_CALLERS_H
#define SONDE_HEAP_CALLERS_H

#include "heap/ledger.h"

enum { CALLER_SET_BITS = 5, CALLER_WAYS = 8 };

struct known_caller {
    struct origin *origin;
    struct tally *tally; /* its last one */
    struct proof proof;
};

/* Calls from one place at one stack pointer share a set, as all those of operator new may. */
struct caller_set {
    uint16_t ways[CALLER_WAYS]; /* indexes in `known`; 0 is none */
    unsigned oldest;
};

/* Starts zeroed. Its pages are touched only as walks are kept. */
struct callers {
    struct caller_set sets[1 << CALLER_SET_BITS];
    uint16_t used;
    uint16_t scratch; /* the one that no set has, or 0 */
    struct known_caller known[2 + (CALLER_WAYS << CALLER_SET_BITS)];
};

struct allocator {
    struct ledger *ledger;
    struct stack_bounds stack; /* zero for a thread that is not recorded */
    struct callers callers;
    struct clerk clerk;
};

/* For when the allocator passes to another thread. */
void callers_forget(struct callers *callers);

/* `site` must be a call that has not returned, of a function in this library. */
struct tally *callers_tally(struct allocator *allocator, const struct call_site *site, size_t size);

#endif
