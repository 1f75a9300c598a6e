/* Each thread's record of its regions: one entry for every begin. Only the thread writes to it, and
 * nothing in it moves, so the report may read the settled part while the thread runs on. */
#ifndef SONDE_PAPI_HIGH_LOG_H
#define SONDE_PAPI_HIGH_LOG_H

#include "compat/papi/high/settings.h"

/* A sample is an array: the region clock's ticks, and then a value for each event. */
enum { SAMPLE_TICKS, SAMPLE_EVENTS };

struct high_read {
    struct high_read *next;
    int64_t sample[];
};

struct high_region {
    struct high_region *next, *parent;
    struct high_read *latest_read; /* of a ring, so the first comes next */
    int64_t number;
    int64_t sample[]; /* taken at the begin, until the end makes it the result; the name follows */
};

struct high_log {
    struct high_log *_Atomic next;
    struct high_region *first, *last;
    struct high_region *_Atomic open; /* the innermost */
    _Atomic int64_t settled_count;    /* the regions that had ended when none was last open */
    _Atomic uint64_t scaled;          /* a bit for each event that ever shared a counter */
    struct counter_set *set;          /* runs, or is NULL */
    char *spare;
    size_t spare_bytes, block_bytes;
};

static inline size_t high_sample_bytes(void)
{
    return (SAMPLE_EVENTS + high_settings.event_count) * sizeof(int64_t);
}

static inline char *high_region_name(const struct high_region *region)
{
    return (char *)region->sample + high_sample_bytes();
}

#endif
