/* The exact counts of `sonde count`: what each counter counts, and its values in each thread. */
#ifndef SONDE_STREAM_EXACT_RECORD_H
#define SONDE_STREAM_EXACT_RECORD_H

#include "common/stream/layout.h"

/* Written once in an image, before the counter's first value. */
struct raw_counter {
    struct raw_record head;
    uint32_t number;
    raw_frame place; /* of the first byte */
    uint16_t size;
    uint8_t is_repeats;      /* it counts the repeats of one instruction, not a block's runs */
    uint8_t is_fall_through; /* each run also means that the branch before it was not taken */
    uint8_t bytes[];
};

struct raw_value {
    uint64_t counter;
    int64_t value; /* may be negative, to take back the end of an interrupted block */
};

/* A piece of one thread's values, without the zeros. The pieces of a harvest follow each other,
 * and a whole harvest replaces any earlier one with its serial. */
struct raw_harvest {
    struct raw_record head;
    uint32_t serial;
    int32_t tid;
    uint16_t is_first, is_last;
    uint64_t time_ns;
    struct raw_value values[];
};

#endif
