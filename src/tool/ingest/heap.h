/* Turns the streams' heap records into the profile's heaps and their totals. */
#ifndef SONDE_INGEST_HEAP_H
#define SONDE_INGEST_HEAP_H

#include "common/stream/heap_record.h"
#include "tool/result/profile.h"

struct ingest;

struct heap_origin {
    uint32_t stack;
    uint64_t peak_bytes;
};

struct heap_tally {
    uint32_t thread; /* or NONE */
    struct raw_heap_total raw;
};

/* Starts zeroed. */
struct heap_records {
    uint64_t unplaced;
    const char *own_malloc_program, *own_new_program;

    /* Of the image that is being read. */
    bool is_recorded;
    uint64_t peak_bytes, peak_ns;
    struct map numbers; /* from the stream's number of a stack to an index in `origins` */
    VEC(struct heap_origin) origins;
    VEC(struct heap_tally) tallies;
};

void heap_read(struct ingest *ingest, const struct raw_heap *raw);
void heap_read_stack(struct ingest *ingest, uint32_t stack, const struct raw_heap_stack *raw);
void heap_finish_image(struct ingest *ingest);

/* Adds the notes, and frees the records. */
void heap_end(struct ingest *ingest);

#endif
