/* One image's books: its stacks, their totals in the stream, and its live blocks. */
#ifndef SONDE_HEAP_LEDGER_H
#define SONDE_HEAP_LEDGER_H

#include "common/stream/heap_record.h"
#include "heap/gauge.h"
#include "heap/table.h"
#include "runtime/core/track.h"

/* A stack that has allocated, in any thread. */
struct origin {
    _Alignas(CACHE_LINE_BYTES) struct gauge gauge;
    uint32_t number;
};

/* One thread's blocks of one class of size from one origin. Any thread may free them. */
struct tally {
    _Alignas(CACHE_LINE_BYTES) struct lock lock; /* of `raw` */
    unsigned size_class;
    struct raw_heap_total *raw;
    struct origin *origin;
    struct purse origin_purse, *process_purse;
};

/* What a thread writes the books with. */
struct clerk {
    struct purse process_purse;
    struct track track;
    raw_frame frames[RAW_MAX_DEPTH], last_stack[RAW_MAX_DEPTH];
};

struct ledger {
    struct raw_heap *raw;
    struct tally *unplaced; /* for allocations whose own tally found no room */
    atomic_bool is_full;
    _Alignas(CACHE_LINE_BYTES) struct gauge gauge;
    struct table blocks; /* an address to its size and tally */
    struct table origins, tallies;

    struct lock growth; /* of what follows, and for adding an origin */
    uint32_t origin_count;
    char *spare, *spare_end;
};

/* `clerk` starts zeroed. */
void clerk_init(struct clerk *clerk);

/* `ledger` starts zeroed. False if there is no room. */
bool ledger_open(struct ledger *ledger, struct clerk *clerk);

/* The origin for the first `depth` of the clerk's frames; NULL if there is no room. */
struct origin *ledger_origin(struct ledger *ledger, struct clerk *clerk, size_t depth);

/* The tally of the clerk's owner, or `unplaced`. `origin` may be NULL. */
struct tally *ledger_tally(struct ledger *ledger, struct clerk *clerk, struct origin *origin,
                           unsigned size_class);

/* The classes end at 1 KiB and at each higher power of two. */
static inline unsigned size_class_of(size_t size)
{
    return size <= 1024 ? 0 : 64 - __builtin_clzll(size - 1);
}

#endif
