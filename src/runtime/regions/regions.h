/* Region timers: a tree of call paths for each thread. This is the one core behind sonde.h and
 * the peers' interfaces. Only its own thread changes a tree, and nodes are never freed, so any
 * thread may read one at any time. Nothing here locks or calls malloc. */
#ifndef SONDE_REGIONS_REGIONS_H
#define SONDE_REGIONS_REGIONS_H

#include "common/stream/region_record.h"
#include "runtime/core/ticks.h"
#include "runtime/export.h"

#include <stdbool.h>
#include <stddef.h>

enum { REGION_NAME_MOST = 65535, REGION_METERS = 4, REGION_METER_VALUES = 64 };

enum region_status {
    REGION_OK,
    REGION_CROSSED,  /* it has ended and is timed rightly, but others inside it were open */
    REGION_NOT_OPEN, /* nothing was changed, as with all that follow */
    REGION_NO_NAME,
    REGION_NAME_TOO_LONG,
    REGION_TOO_DEEP,
    REGION_NO_MEMORY,
};

/* How one interface's timers differ from another's. */
struct region_rules {
    size_t longest_name;
    uint32_t deepest;       /* a region below this many levels is an error */
    uint32_t deepest_timed; /* one below this many is passed over without a word */
    bool folds_recursion;   /* a name that is open already is counted there, and not timed again */
    bool is_quiet;          /* the interface prints its own messages about slips */
    /* If not NULL, gives the calling thread's `label`, the first time that it makes a node. */
    int (*label_thread)(void);
    /* If not NULL, region_begin and region_end return its answer in place of a status other than
     * REGION_OK. So an interface with codes of its own can jump to them. */
    int (*answer)(enum region_status status, const char *name, bool is_end);
};

struct region_tree {
    struct region_tree *next;
    struct region *root; /* has no name and no times */
    int tid;
    _Atomic int label;        /* -1 until a rule gives one */
    _Atomic bool has_ended;   /* its thread has */
    _Atomic bool has_crossed; /* since the last reset of all timers */
    const char *left_open;    /* the region that the latest REGION_CROSSED was about */
};

/* What may be read directly of a node. */
struct region_links {
    const char *name;
    struct region *parent;
    struct region *_Atomic first_child, *_Atomic next_sibling; /* in order of first use */
    uint32_t depth;                                            /* 1 below the root */
};

/* A node's figures since the last reset. */
struct region_figures {
    struct raw_totals totals;
    uint64_t latest_end;  /* in ticks; 0 if no call has ended */
    uint64_t first_start; /* 0 if it has not been used since it was forgotten */
    uint64_t latest_ticks;
    bool is_open;
    uint64_t open_ticks; /* of the open call so far */
};

/* The name is a C string, or else `length` bytes with no NUL among them. */
int region_begin(const char *name, const struct region_rules *rules) EXPORTED(region_begin);
int region_end(const char *name, const struct region_rules *rules) EXPORTED(region_end);
enum region_status region_begin_counted(const char *name, size_t length,
                                        const struct region_rules *rules)
    EXPORTED(region_begin_counted);
enum region_status region_end_counted(const char *name, size_t length,
                                      const struct region_rules *rules)
    EXPORTED(region_end_counted);

/* Counts one call that the program timed itself. */
enum region_status region_add_call(const char *name, size_t length, double seconds,
                                   const struct region_rules *rules) EXPORTED(region_add_call);

/* Zeroes and stops the timers of one name, or all for NULL, in every thread; the other threads
 * must not be timing meanwhile. A recording keeps what they held. Forgotten ones are as if they
 * had never been used, and their threads lose their labels. */
void regions_reset(const char *name, bool forget) EXPORTED(regions_reset);

/* For a report: if the caller's current region looks left open and begun again, with nothing around
 * it ended yet, gives that call up. Returns the region's name, or NULL. */
const char *region_give_up_left_open(void) EXPORTED(region_give_up_left_open);

/* All trees of this process, newest first; and the caller's, or NULL if it has none. */
struct region_tree *region_trees(void) EXPORTED(region_trees);
struct region_tree *region_own_tree(void) EXPORTED(region_own_tree);

const struct region_links *region_links(const struct region *region) EXPORTED(region_links);
struct region_figures region_figures(const struct region *region) EXPORTED(region_figures);

/* The node after this one, depth first, starting from a root; NULL at the end. */
struct region *region_next(const struct region *region) EXPORTED(region_next);

/* Further values, such as CPU time or counters, that are read as each region begins and ends. */
struct region_meter {
    unsigned count;
    void (*read)(const struct region_meter *meter, int64_t *values); /* for the calling thread */
    /* If not NULL, takes each ended call instead of the node's sums. `starts` is NULL for a call
     * whose start was not read. */
    void (*keep)(struct region *region, const int64_t *starts, const int64_t *ends);
};

/* Returns the meter's slot, or -1 if there is none. The meter must last for good. */
int region_meter_add(const struct region_meter *meter) EXPORTED(region_meter_add);
void region_meter_remove(int slot) EXPORTED(region_meter_remove);

/* The growth of one value over a node's ended calls since the last reset. */
int64_t region_metered(const struct region *region, int slot, unsigned index)
    EXPORTED(region_metered);

/* In a recording, the outermost regions of an OpenMP worker hang under its `adoptive_region`. Call
 * this when that changes. To readers of the tree they are still children of the root, where one
 * name may then come more than once. */
void regions_follow_team(void);

/* The number of the region that the caller is in, or 0. Safe in a signal handler. */
uint32_t region_current_number(void);

#endif
