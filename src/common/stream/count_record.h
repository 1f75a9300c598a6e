/* Counts of events, which are kept up to date in place. */
#ifndef SONDE_STREAM_COUNT_RECORD_H
#define SONDE_STREAM_COUNT_RECORD_H

#include "common/stream/layout.h"

enum raw_count_flag {
    RAW_COUNT_KNOWN = 1,  /* there is a value */
    RAW_COUNT_FINAL = 2,  /* it was read at the end of its thread, process or library */
    RAW_COUNT_SCALED = 4, /* it was counted for part of the time, and scaled up */
    RAW_COUNT_BROKEN = 8, /* a part is lacking, since a read failed */
    RAW_COUNT_REAL = 16,  /* the value's bits are a double */
    RAW_COUNT_LEVEL = 32, /* of a published event: a level, and no total */
};

struct raw_count {
    int64_t value;
    uint32_t flags;
    int32_t error; /* an errno that says why it is unknown or broken, or 0 */
};

static inline double raw_count_real(int64_t bits)
{
    return (union {
               int64_t bits;
               double real;
           }){bits}
        .real;
}

/* The run's events, as its owner counted them in one region or in all its life. Outside regions,
 * process-wide events are in the record of the image's first thread alone. */
struct raw_counts {
    struct raw_record head;
    uint32_t region; /* its number, or 0 */
    struct raw_count counts[];
};

/* A software-defined event. Of several records with one name, the last counts. */
struct raw_published {
    struct raw_record head;
    uint32_t meaning_offset; /* of a NUL-ended text, from the record's start */
    struct raw_count count;
    char name[]; /* ends with a NUL */
};

#endif
