/* Turns the streams' waits into the profile's, and splits each thread's life into its parts. */
#ifndef SONDE_INGEST_WAITS_H
#define SONDE_INGEST_WAITS_H

#include "common/stream/wait_record.h"
#include "tool/ingest/symbols/symbols.h"

struct ingest;

/* The locations of the calls that took a lock, innermost first, and then NONE. */
struct taker {
    uint32_t calls[RAW_HOLDER_DEPTH];
};

/* A row of the image that is being read. */
struct wait_row {
    struct wait_total total; /* its `blocked_ns` still has the waits for a CPU on waking */
    uint32_t number;
    uint32_t lock; /* in `variables`, or NONE */
    uint64_t open_ns, sleeps;
};

struct wait_moment {
    uint32_t thread, number;
    uint64_t start_ns, wall_ns;
};

/* One call of a traced run that was long enough to be walked. */
struct wait_event {
    uint32_t wait; /* in the profile */
    bool is_open;  /* it had not returned when the process ended */
    uint64_t start_ns, wall_ns;
};

struct wait_records {
    VEC(struct taker) takers; /* until waits_end, a wait's `holder` is an index into these */
    struct bytes_map taker_by_calls;
    VEC(struct wait_row) rows;
    VEC(struct wait_moment) moments;
    VEC(struct wait_event) events; /* by thread, and then by time */
    struct bytes_map texts;
    VEC(const char *) kept_texts;
    struct map variable_by_place;
    VEC(struct variable) variables;
    VEC(uint32_t) locks; /* beside the profile's waits */
};

/* Where the parts of a record are in the profile; NONE for what is not. */
struct wait_places {
    uint32_t thread, stack, lock_object;
    struct taker taker;
};

void waits_read(struct ingest *ingest, const struct raw_wait *raw, struct wait_places places);
/* `end_ns` is the image's end, on CLOCK_MONOTONIC. Threads that were killed are taken up to it. */
void waits_finish_image(struct ingest *ingest, size_t first_sample, uint64_t end_ns);
/* Call while each thread's samples add up to the CPU time between its start and its end. */
void waits_split_cpu_time(struct ingest *ingest);
/* Call once the variables have their names. */
void waits_end(struct ingest *ingest);

#endif
