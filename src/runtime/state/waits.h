/* What each thread keeps for its waits. The thread's call track guards all of it. */
#ifndef SONDE_STATE_WAITS_H
#define SONDE_STATE_WAITS_H

#include "common/stream/wait_record.h"

#include <stdbool.h>

/* Time off the CPU after giving it up, and how often that was. */
struct sleep {
    uint64_t ns, count;
};

/* The thread's clocks, when they were last read. */
struct wait_mark {
    uint64_t ns, ticks, cpu_ns, switches;
};

struct wait_slot {
    uint64_t key; /* 0 if it is free */
    struct raw_wait *row;
    uint32_t generation; /* for a site: of the descriptor, when the row was chosen */
    uint32_t suspicion;  /* for a site that is new or has blocked: how many calls are yet to walk */
    bool is_in_run_time; /* for a site; see repeats.h */
};

struct open_wait {
    struct raw_wait *row; /* NULL if there is none */
    uint64_t site_key;    /* of its slot, or 0 */
    uintptr_t position;   /* on the stack */
    uint64_t start_ns;
    uint64_t since_ns;   /* its row has the time up to here */
    struct sleep before; /* `unclaimed`, at that moment */
    bool is_cheap;       /* its row took no walk, so it is not looked into unless it is long */
};

enum { FIRST_WAIT_SLOTS = 16 };

struct thread_waits {
    bool is_on;
    uint32_t clock_reads;
    double ns_per_tick; /* 0 unless the CPU's counter is in use */
    struct wait_mark mark;
    uint64_t walk_ns;       /* when a call's stack was last walked */
    struct sleep unclaimed; /* by any call */
    struct open_wait open;
    struct open_wait cut; /* another call began inside it, or after a jump out of it */

    uint64_t queued_base_ns; /* its wait for a CPU before it began */

    struct repeats *repeats; /* NULL until it is needed */
    struct wait_slot *slots;
    uint32_t slot_mask, slot_count, row_count;
    const struct raw_wait *named_row; /* has the name of the descriptor last asked about */
    uintptr_t named_file;
    uint32_t named_generation;
    struct wait_slot first_slots[FIRST_WAIT_SLOTS];
};

#endif
