/* Turns the streams' OpenMP teams into the profile's parallel regions. */
#ifndef SONDE_INGEST_OPENMP_H
#define SONDE_INGEST_OPENMP_H

#include "common/stream/openmp_record.h"
#include "tool/result/profile.h"

struct ingest;

struct openmp_team {
    uint32_t stack; /* where it was started; NONE if that is not known */
    uint32_t location, level;
};

struct openmp_share {
    uint32_t thread;
    struct raw_share raw;
};

/* Wall time in which a thread waited in the OpenMP library, awake or asleep. */
struct openmp_pause {
    uint32_t thread, stack;
    uint64_t count, ns;
};

struct openmp_records {
    VEC(struct openmp_pause) pauses;
    struct map libraries; /* the objects that are OpenMP libraries */
    struct map bodies;    /* the locations that are the start of a region's code */

    /* Of the image that is being read. */
    struct map numbers; /* from the stream's to an index in `teams` */
    VEC(struct openmp_team) teams;
    VEC(struct openmp_share) shares;
};

/* NULL if the stream does not define it. */
const struct openmp_team *openmp_team(const struct openmp_records *records, uint32_t number);

/* Instances that are still open are timed up to `end_ns`, on CLOCK_MONOTONIC. */
void openmp_finish_image(struct ingest *ingest, uint64_t end_ns);

/* libgomp sleeps by system calls of its own, which no wrapper sees. Once spinning is known, this
 * takes from each thread's unwrapped sleep as much as the rest of its pauses can explain. */
void openmp_claim_sleep(struct ingest *ingest);

/* Once locations have names. */
void openmp_end(struct ingest *ingest);

#endif
