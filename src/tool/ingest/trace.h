/* Turns a stream's trace events into the blocks of the profile's timeline. */
#ifndef SONDE_INGEST_TRACE_H
#define SONDE_INGEST_TRACE_H

#include "tool/ingest/messages.h"
#include "tool/result/timeline.h"

struct ingest;

/* Of the image that is being read. A zeroed one is ready. */
struct trace {
    struct raw_clock clock;
    uint64_t full_ns; /* when it ran out of room, or 0 */
    VEC(const char *) names;
    struct map name_places, region_places;   /* from the stream's numbers to `names` */
    struct map thread_places, region_owners; /* and to `threads` */
    VEC(struct traced_thread) threads;
    VEC(struct range_edge) edges;
    struct messages messages;
};

void trace_read_header(struct ingest *ingest, const struct raw_header *header);
void trace_read_name(struct ingest *ingest, const struct raw_trace_name *raw);
/* After all names, regions and messages. */
void trace_read_events(struct ingest *ingest, const struct raw_trace *raw);

/* Closes what is open at `end_ns`, on CLOCK_MONOTONIC. It needs the image's region nodes. */
void trace_finish_image(struct ingest *ingest, uint64_t end_ns);

#endif
