/* Turns the streams' region nodes into the profile's paths and timers. */
#ifndef SONDE_INGEST_REGIONS_H
#define SONDE_INGEST_REGIONS_H

#include "common/stream/region_record.h"
#include "tool/result/profile.h"

struct region_node {
    uint32_t number, parent; /* the stream's */
    uint32_t thread, name;
    uint64_t start, cut;
    struct raw_totals totals; /* of the whole run */
};

struct region_slip {
    enum raw_slip_kind kind;
    const char *name;
};

/* Set `profile`, and zero the rest. */
struct regions {
    struct profile *profile;
    struct bytes_map name_numbers;
    VEC(const char *) names;
    struct map paths;  /* from a parent and a name */
    struct map timers; /* from a thread and a path */
    struct map known_slips;
    VEC(struct region_slip) slips;
    uint32_t untimed_images;

    /* Of the image that is being read. */
    struct raw_clock clock;
    VEC(struct region_node) nodes;
    struct map numbers; /* once it is finished: from a thread and a node's number to a timer */
};

/* In any order. The records' names must end with a NUL. */
void regions_read_node(struct regions *regions, uint32_t thread, const struct raw_region *raw);
void regions_read_slip(struct regions *regions, const struct raw_slip *raw);

/* Makes timers of the nodes, with open calls timed up to `end_ns` on CLOCK_MONOTONIC. The samples
 * from `first_sample` on hold the stream's region numbers, and get the profile's. */
void regions_finish_image(struct regions *regions, size_t first_sample, uint64_t end_ns);

/* For a sample that a thread borrows: the part of its `region` that this thread entered too. */
uint32_t regions_entered(const struct regions *regions, uint32_t thread, uint32_t region);

/* A duration of the region clock, and one of its moments on CLOCK_MONOTONIC. */
uint64_t ticks_as_ns(const struct raw_clock *clock, uint64_t ticks);
uint64_t moment_of(const struct raw_clock *clock, uint64_t ticks);

void regions_add_notes(const struct regions *regions);
void regions_free(struct regions *regions);

#endif
