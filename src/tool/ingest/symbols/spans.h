/* Stretches of addresses, each with a value, for look-up by address. A zeroed table is empty. */
#ifndef SONDE_SYMBOLS_SPANS_H
#define SONDE_SYMBOLS_SPANS_H

#include "common/base/vec.h"

#include <stdint.h>

struct span {
    uint64_t low, high; /* `high` is the first address beyond it */
    uint32_t value;
};

struct spans {
    VEC(struct span) list;
};

/* An empty or backward stretch is ignored. */
void spans_add(struct spans *spans, uint64_t low, uint64_t high, uint32_t value);
/* Makes the spans disjoint, as look-ups need. Where they overlap, the one that starts last wins,
 * then the shortest, then the one with the greatest value. */
void spans_finish(struct spans *spans);
/* The span that holds the address, or NULL. */
const struct span *spans_find(const struct spans *spans, uint64_t address);
/* Shrinks `around`, which holds the address, to the span or the gap that the address is in. */
void spans_narrow(const struct spans *spans, uint64_t address, struct span *around);
void spans_free(struct spans *spans);

#endif
