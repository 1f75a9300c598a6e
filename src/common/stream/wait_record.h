/* What a thread has waited for. Moments are CLOCK_MONOTONIC. */
#ifndef SONDE_STREAM_WAIT_RECORD_H
#define SONDE_STREAM_WAIT_RECORD_H

#include "common/base/wait_kind.h"
#include "common/stream/layout.h"

enum { RAW_HOLDER_DEPTH = 8 };

enum raw_estimate {
    RAW_ESTIMATED_WALL = 1,  /* only a sample of the calls was timed */
    RAW_ESTIMATED_SLEEP = 2, /* it is a share of the thread's sleep over many calls */
};

/* The writer's own: a row's latest calls that may have slept, and have no share of sleep yet. */
struct raw_sleeper {
    float wall_ns, calls;
    float likely_ns, likely_sleeps;
    struct raw_wait *next;
};

/* The owner's calls from the current stack, which it keeps up to date in place. */
struct raw_wait {
    struct raw_record head;
    uint32_t number; /* from 1, in its thread */
    uint8_t kind;
    uint8_t is_unwalked; /* the stack is only the call's own place */
    char call[30];
    raw_frame lock;                     /* or 0 */
    raw_frame holder[RAW_HOLDER_DEPTH]; /* the calls that took it, innermost first, and then 0 */
    uint64_t open_ns;                   /* when the call that has not returned began, or 0 */
    uint64_t calls, wall_ns, bytes;
    uint64_t asleep_ns; /* off the CPU, with the wait for one after each waking */
    uint64_t sleeps;    /* how often it gave up the CPU */
    uint64_t estimates; /* enum raw_estimate */
    struct raw_sleeper sleeper;
    char file[]; /* ends with a NUL */
};

/* One of those calls, in a traced run. */
struct raw_wait_event {
    struct raw_record head;
    uint32_t wait; /* its number */
    uint64_t start_ns, wall_ns;
};

#endif
