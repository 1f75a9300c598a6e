/* The inside of a tree of regions. */
#ifndef SONDE_REGIONS_NODE_H
#define SONDE_REGIONS_NODE_H

#include "runtime/regions/regions.h"
#include "runtime/trace/regions.h"

/* For fields that other threads read. Both are plain moves. */
#define PUT(field, value) __atomic_store(&(field), &(__typeof__(field)){value}, __ATOMIC_RELAXED)
#define GET(field)                                        \
    __extension__({                                       \
        __typeof__((void)0, field) got_;                  \
        __atomic_load(&(field), &got_, __ATOMIC_RELAXED); \
        got_;                                             \
    })

/* The calls of a node that the program timed itself. They came in seconds, so their ticks must
 * follow when the clock's rate is measured again. */
struct given {
    uint64_t calls, ticks;
    double tick_s; /* the rate that the node's figures hold them at */
};

/* Under `sonde record` the whole node is a record in the stream. */
struct region {
    struct raw_region raw;
    struct readings *_Atomic readings[REGION_METERS];
    struct raw_counts *counts; /* of the recording's events, once a call has ended */
    struct region *last_child, *next_foster_root;
    uint64_t first_start;
    struct region *cut_child; /* the one that was detached together with this node */
    uint64_t late_ticks;      /* of the last detached call, after its cut */
    struct given given;
    struct region *side; /* in no tree: times folded calls; see left_open.h */
    uint32_t folded_depth;
    bool is_recursive; /* a folded call of it has held another */
    bool is_proven;    /* it has run inside a folded call of its parent that ended */

    /* What every call needs lies together from here on. */
    struct region_links links;
    /* Programs repeat themselves, so the next child is guessed: it is the one that followed the
     * latest child last time. `successor` is NULL until the node has begun the long way. */
    struct region *expected, *latest_child, *successor;
    uint64_t latest_ticks, latest_end;
    uint32_t wrong_guesses, hash, length;
    char name[];
};

enum { DETACHED_MOST = 128 };

struct tree {
    struct region_tree shared;
    struct region *current;
    struct region *foster_roots;
    uint64_t detached_names; /* each one's hash chooses a bit; such names begin the long way */
    /* The next two added up. While it is 0, calls may take the short way. */
    uint32_t irregular;
    uint32_t folded_count;    /* open calls that were folded into an outer one */
    uint32_t skipped_count;   /* open calls below the deepest timed level */
    uint32_t detached_count;  /* regions still open, though the one around them has ended */
    struct region **detached; /* oldest first */
    struct region **slots;    /* a hash table of the nodes, by parent and name */
    uint32_t slot_count, node_count;
    bool is_quiet;       /* by the rules of its latest new call */
    uint32_t generation; /* of the process; after a fork the tree is its parent's */
    char *spare;         /* what is left of its latest stretch of memory */
    size_t spare_bytes;
};

/* A name that need not end with a NUL. */
struct name {
    const char *text;
    size_t length;
    uint32_t hash;
};

/* Zeroed memory that is never freed, on cache lines of its own; or NULL. */
void *lasting_memory(size_t size);
/* The same, for what the tree's own thread writes at every call. */
void *tree_memory(struct tree *tree, size_t size);

/* NULL if there is no memory. */
struct tree *tree_make(void);
struct region *tree_child(struct tree *tree, struct region *parent, const struct name *name);
/* A second root, whose children name `number`, another thread's region, as their parent. */
struct region *tree_foster_root(struct tree *tree, uint32_t number);

/* Its record may have been given to another path meanwhile; see left_open.h. */
static inline void node_mark_used(struct region *node, uint64_t first_start)
{
    PUT(node->raw.parent, node->links.parent->raw.number);
    PUT(node->first_start, first_start);
}

static inline void node_count_call(struct region *node, uint64_t ticks, uint64_t now)
{
    struct raw_totals *totals = &node->raw.totals;
    double real = (double)(int64_t)ticks;

    PUT(totals->ticks, totals->ticks + ticks);
    PUT(totals->calls, totals->calls + 1);
    PUT(totals->squares, totals->squares + real * real);
    if (__builtin_expect(ticks < totals->least, 0))
        PUT(totals->least, ticks);
    if (__builtin_expect(ticks > totals->greatest, 0))
        PUT(totals->greatest, ticks);
    PUT(node->latest_ticks, ticks);
    PUT(node->latest_end, now);
}

/* Two CPUs' counters may differ by a few ticks. */
static inline uint64_t ticks_between(uint64_t start, uint64_t end)
{
    return __builtin_expect(end > start, 1) ? end - start : 0;
}

static inline void node_close(struct region *node, uint64_t now)
{
    uint64_t start = node->raw.start;

    PUT(node->raw.start, 0);
    node_count_call(node, ticks_between(start, now), now);
    if (__builtin_expect(regions_are_traced, 0))
        trace_region(node->raw.number, start, now,
                     node->raw.cut ? RAW_TRACE_CROSSED : RAW_TRACE_NESTED);
}

/* Gives up on an open call, and keeps its time until `until`. */
void node_abandon(struct region *node, uint64_t until);

#endif
