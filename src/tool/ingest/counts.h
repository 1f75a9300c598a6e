/* Turns the streams' counts into the profile's events and counts. */
#ifndef SONDE_INGEST_COUNTS_H
#define SONDE_INGEST_COUNTS_H

#include "common/stream/count_record.h"
#include "tool/result/profile.h"

struct ingest;

struct stream_count {
    uint32_t thread, region; /* the region is the stream's number, or 0 */
    uint32_t event;
    struct raw_count raw;
};

/* A zeroed one is empty. */
struct counts {
    struct bytes_map event_numbers; /* from names */
    uint32_t asked;                 /* the profile's first events are the run's */
    int error;                      /* the first reason that a stream gave for a lacking count */
    VEC(struct stream_count) read;  /* from the image that is being read */
};

void counts_begin(struct ingest *ingest);
void counts_read(struct ingest *ingest, uint32_t thread, const struct raw_counts *raw);
void counts_read_published(struct ingest *ingest, const struct raw_published *raw);
/* After regions_finish_image. Whatever should have a count and has none gets a missing one. */
void counts_finish_image(struct ingest *ingest, size_t first_timer);
/* Accounts for what was not recorded, adds notes, and frees the state. */
void counts_end(struct ingest *ingest);

/* Adds a note and returns true if the translator saw children that left no counts. */
bool ingest_note_unseen_children(struct ingest *ingest);

#endif
