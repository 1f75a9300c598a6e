/* A node of a thread's tree of regions, which the thread keeps up to date in place. Times are in
 * ticks of the region clock, which the stream's header describes. */
#ifndef SONDE_STREAM_REGION_RECORD_H
#define SONDE_STREAM_REGION_RECORD_H

#include "common/stream/layout.h"

/* Of calls that have ended. */
struct raw_totals {
    uint64_t calls, ticks;
    uint64_t least, greatest; /* UINT64_MAX and 0 before the first call */
    double squares;           /* the sum of each call's ticks, squared */
    uint64_t folded_calls;    /* recursive ones that were counted but not timed */
    uint64_t outside_ticks;   /* the part of `ticks` that lay outside the parent's calls */
    uint64_t unended_calls, unended_ticks; /* left open; these are in none of the above */
};

struct raw_region {
    struct raw_record head;
    uint32_t number;      /* from 1, in its process image */
    uint32_t parent;      /* a number, or 0 */
    uint32_t name_offset; /* of a NUL-ended name, from the record's start */
    uint64_t start;       /* of the call that is open, or 0 */
    struct raw_totals totals;
    uint64_t cut;              /* when the parent ended with that call still open, or 0 */
    struct raw_totals earlier; /* from before the program last reset its timers */
};

enum raw_slip_kind {
    RAW_SLIP_STRAY_END,   /* a region was ended that is not open */
    RAW_SLIP_CROSSED,     /* a region was open when the one around it ended */
    RAW_SLIP_THREAD_END,  /* a region was open when its thread ended */
    RAW_SLIP_BAD_NAME,    /* null, empty or too long */
    RAW_SLIP_BEGUN_AGAIN, /* a region was left open, as its later calls show */
    RAW_SLIP_KINDS
};

/* Written once for each kind and name. */
struct raw_slip {
    struct raw_record head;
    uint32_t kind;
    char name[]; /* ends with a NUL */
};

/* Follows the region's name in a message. */
static inline const char *raw_slip_text(enum raw_slip_kind kind)
{
    switch (kind) {
    case RAW_SLIP_STRAY_END:
        return "was ended, but is not open";
    case RAW_SLIP_CROSSED:
        return "was still open when the region around it ended";
    case RAW_SLIP_THREAD_END:
        return "was still open when its thread ended";
    case RAW_SLIP_BEGUN_AGAIN:
        return "was left open, and begun again";
    default:
        return "is not timed: its name is null, empty or too long";
    }
}

static inline void raw_totals_add(struct raw_totals *sum, const struct raw_totals *part)
{
    sum->calls += part->calls;
    sum->ticks += part->ticks;
    sum->least = part->least < sum->least ? part->least : sum->least;
    sum->greatest = part->greatest > sum->greatest ? part->greatest : sum->greatest;
    sum->squares += part->squares;
    sum->folded_calls += part->folded_calls;
    sum->outside_ticks += part->outside_ticks;
    sum->unended_calls += part->unended_calls;
    sum->unended_ticks += part->unended_ticks;
}

#define RAW_NO_TOTALS ((struct raw_totals){.least = UINT64_MAX})

#endif
