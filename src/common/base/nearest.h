/* Finds the names that a mistyped one may have meant. Allocates nothing. */
#ifndef SONDE_BASE_NEAREST_H
#define SONDE_BASE_NEAREST_H

#include <stddef.h>

enum { NEAREST_MOST = 5 };

/* Set `typed` and zero the rest, offer every candidate, then read `names`, best first. */
struct nearest {
    const char *typed;
    const char *names[NEAREST_MOST];
    size_t distances[NEAREST_MOST];
    size_t count;
};

/* Keeps the pointer if the candidate is a few edits from `typed`, or contains it, in any case. */
void nearest_offer(struct nearest *nearest, const char *candidate);

#endif
