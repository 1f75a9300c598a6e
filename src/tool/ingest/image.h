/* The state of reading one process image's stream. */
#ifndef SONDE_INGEST_IMAGE_H
#define SONDE_INGEST_IMAGE_H

#include "tool/ingest/state.h"
#include "tool/ingest/trail.h"

struct image_reader {
    struct ingest *ingest;
    uint32_t number, total;
    uint32_t process;
    struct trail trail;
    struct map threads; /* from the stream's numbers to the profile's */
    uint32_t last_owner, last_thread;
};

/* A stream's visitor, whose context is a struct image_reader. */
void image_take_record(void *context, const struct stream_event *event);

/* A moment of the run, to the microsecond. */
static inline uint64_t rough_moment(const struct ingest *ingest, uint64_t raw_ns)
{
    return since_start(ingest, raw_ns) / 1000 * 1000;
}

static inline void extend(uint64_t *end_ns, uint64_t moment_ns)
{
    *end_ns = moment_ns > *end_ns ? moment_ns : *end_ns;
}

#endif
