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
    uint64_t ns, cpu_ns, sleeps, preemptions;
};

/* A stack that can be recognised without a walk; see known_stacks.h. */
struct stack_token {
    const struct known_stack *known; /* NULL if it has no proof */
    uint64_t key;                    /* 0 if it is not known at all */
};

struct opened {
    uint64_t key; /* of the path; 0 for none */
    const struct file_name *file;
    struct raw_wait *row;
};

/* One place in the code that makes one kind of call. */
struct wait_site {
    uint64_t key; /* 0 if it is free */
    uintptr_t return_address;

    /* Its last call, which the next one mostly repeats; see quick.h. */
    uintptr_t subject; /* 0 if the next must find its own row */
    struct raw_wait *row;
    struct stack_token stack; /* zeroed if the row is by site */
    uint32_t skips;           /* how many more calls are only counted; 0 unless it is hot */
    uint32_t stacks_left;     /* of calls that get theirs, since it is new or had a long call */

    struct opened opened; /* its last open of an absolute path */

    uint64_t timed_ns; /* when its last timed call began */
    /* Since it was last judged hot or not. */
    uint64_t review_cpu_ns, review_wall_ns;
    uint32_t review_calls;
    uint16_t calls_to_review;
    uint8_t long_spans, middling_spans; /* of its chosen calls */
    uint8_t weight; /* for how many calls a chosen one stands; 0 unless it is hot */
    bool is_for_lock;
    bool wants_stacks; /* even for short calls on plain files */
    /* Of its latest calls that lay between two marks. */
    float marked_wall_ns, marked_asleep_ns;
};

struct row_slot {
    uint64_t key; /* 0 if it is free */
    struct raw_wait *row;
};

/* Open addressing, over entries that start with their key. */
struct key_table {
    void *entries;
    uint32_t mask, count;
};

/* How closely a call is watched. */
enum wait_watch {
    WATCH_COUNTED, /* only the coarse clock is read */
    WATCH_CHOSEN,  /* timed, for itself and those that were only counted */
    WATCH_TIMED,
    WATCH_MARKED, /* timed, and its own sleep is measured */
};

struct open_wait {
    struct raw_wait *row; /* NULL if there is none */
    struct wait_site *site;
    uintptr_t position; /* of its struct wait_call */
    enum wait_watch watch;
    uint32_t weight; /* if it is chosen */
    /* These are not set for a call that is only counted, which starts at `read_ns`. */
    uint64_t start_ns;
    uint64_t span_ns, clock_ns; /* if it is chosen: when its span began, and a reading's own time */
    struct sleep before;        /* if it is marked: `unclaimed`, at its start */
};

/* A call of a signal handler that interrupted the counting of another, or of a vfork's child. */
struct missed_call {
    const char *name;
    uintptr_t site, object;
    uint64_t bytes;
    enum wait_kind kind;
    const struct file_name *file; /* or NULL, if `object` tells it */
};

enum { FIRST_SITES = 8, FIRST_ROWS = 16, MOST_MISSED_CALLS = 4 };

struct thread_waits {
    bool is_on;
    uint8_t guest_checks; /* if not 0, another task may be using this state; see waits.h */
    _Atomic uint8_t missed_count;
    uint32_t row_count;
    uint64_t read_ns, stamp; /* the last reading of the clock, and the tick stamp then */
    struct key_table sites;
    struct open_wait open;
    struct quick_table *quick; /* NULL until a site is hot */
    struct key_table rows;
    struct known_stacks *known_stacks; /* NULL until they are needed */
    uint64_t random;

    /* How much more time marks and walks may take. Both grow as the thread runs. */
    int64_t mark_credit_ns, walk_credit_ns;
    uint32_t walks;
    bool is_thrifty; /* it may end too soon to be worth a first walk; see schedule.c */
    uint32_t folder_generation, folder_uses;
    const struct file_name *folder; /* the working one, or NULL */

    struct wait_mark mark;
    struct raw_wait *sleepers; /* the rows with calls since then that may have slept */
    /* Time off the CPU that the sleepers have yet to share, and when they last did. */
    struct sleep unshared;
    uint64_t unshared_preemptions, shared_ns;
    bool is_call_apart;      /* nothing but the open call has happened since the last mark */
    struct sleep unclaimed;  /* by any call */
    uint64_t queued_base_ns; /* its wait for a CPU before it began; see schedule.c */

    /* Another call began inside this one, or after a jump out of it. */
    struct open_wait cut;
    uint64_t cut_ns;
    uint64_t resumed_key; /* of its site, if it goes on when the call inside it ends; else 0 */

    struct missed_call missed[MOST_MISSED_CALLS];
    struct wait_site first_sites[FIRST_SITES];
    struct row_slot first_rows[FIRST_ROWS];
};

#endif
