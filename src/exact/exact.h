/* Exact counts with no PMU: a thread runs from a translated copy of its code, in which each basic
 * block adds to a counter. docs/translator.md explains how. */
#ifndef SONDE_EXACT_EXACT_H
#define SONDE_EXACT_EXACT_H

#include "common/isa/weights.h"
#include "runtime/export.h"

#include <ucontext.h>

/* Why a thread had to run on natively, so that its counts are incomplete. */
enum exact_trouble {
    EXACT_WHOLE,
    EXACT_NO_MEMORY,   /* for more code or counters; or executable memory is refused */
    EXACT_USES_GS,     /* the program wants the segment register that holds the counters */
    EXACT_BAD_CODE,    /* unreadable, unknown, or of a kind that cannot be moved */
    EXACT_ESCAPED,     /* it left through a signal handler that sonde had not seen, or a clone */
    EXACT_OTHER_ZYDIS, /* the program brings a decoder of its own, in place of sonde's */
    EXACT_BREAKPOINT,  /* it reached a debugger's */
};

struct exact_counts {
    int64_t of[COUNT_KINDS];
};

/* Count the calling thread. Pairs nest. After a failed start, make no stop. */
enum exact_trouble exact_start(void) EXPORTED(exact_start);
void exact_stop(void) EXPORTED(exact_stop);

/* The calling thread's running totals; only their differences mean anything. */
enum exact_trouble exact_read(struct exact_counts *counts) EXPORTED(exact_read);

/* What one counter counts: the runs of a block, or the repeats of one of its instructions. */
struct exact_counter {
    const uint8_t *bytes; /* a copy of the block or the instruction */
    uint64_t identity;    /* of its first byte */
    uint16_t size;
    bool is_repeats;
    /* Entered only past a conditional branch that was not taken. Every block that ends in such a
     * branch is weighed as if it took it, and this one takes that back. */
    bool is_fall_through;
    struct weights weights;
};

/* A thread's counters so far. One may be negative, to take back the end of an interrupted block. */
struct exact_harvest {
    int tid;
    uint32_t serial; /* a later harvest with the same one replaces this */
    const struct exact_counter *counters;
    const int64_t *values;
    uint32_t count;
};

/* Each is called natively, one at a time, with all signals blocked and perhaps with no TLS. */
struct exact_observer {
    /* Names the code at an address, such that the next byte's name is one more. */
    uint64_t (*identify)(uintptr_t address);
    void (*harvest)(const struct exact_harvest *harvest);
    /* After a harvest of all threads: the process exits now, or else tries an exec. */
    void (*settled)(bool is_exit);
    void (*trouble)(enum exact_trouble trouble, uintptr_t address);
    void (*forked)(void); /* in the child, whose counters start again from 0 */
};

/* Counts the caller, which must be the only thread, and all threads and forks that follow. */
enum exact_trouble exact_count_process(const struct exact_observer *observer)
    EXPORTED(exact_count_process);

#endif
