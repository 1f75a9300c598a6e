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

/* Ways in which calls pass sonde by. */
enum heap_gap {
    GAP_UNSEEN_CALLS, /* of any kind, not only the allocator's */
    GAP_OWN_MALLOC,
    GAP_OWN_NEW,
    GAP_GO,
    GAP_OTHER_CALLS,
    GAP_STOPPED,
    HEAP_GAPS
};

/* Starts zeroed. */
struct heap_records {
    uint64_t unplaced;
    uint64_t unseen_allocations, unseen_frees;
    const char *program_with[HEAP_GAPS]; /* the last one that had each; else NULL */

    /* Of the image that is being read. */
    bool is_recorded, has_gap, has_stopped;
    uint64_t peak_bytes, peak_ns, resident_peak_bytes;
    struct map numbers; /* from the stream's number of a stack to an index in `origins` */
    VEC(struct heap_origin) origins;
    VEC(struct heap_tally) tallies;
};

void heap_read_header(struct ingest *ingest, const struct raw_header *header);
void heap_read(struct ingest *ingest, const struct raw_heap *raw);
void heap_read_stack(struct ingest *ingest, uint32_t stack, const struct raw_heap_stack *raw);
void heap_finish_image(struct ingest *ingest);

/* Adds the notes, and frees the records. */
void heap_end(struct ingest *ingest);

#endif
