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

/* To the microsecond. This and `duration` give 0 for a damaged time. */
static inline uint64_t since_start(const struct ingest *ingest, uint64_t raw_ns)
{
    uint64_t since_ns = less(raw_ns, ingest->run->start_ns);

    return since_ns < MOST_NS ? since_ns - since_ns % 1000 : 0;
}

static inline uint64_t duration(uint64_t raw_ns)
{
    return raw_ns < MOST_NS ? raw_ns : 0;
}

static inline void extend(uint64_t *end_ns, uint64_t moment_ns)
{
    *end_ns = moment_ns > *end_ns ? moment_ns : *end_ns;
}

#endif
