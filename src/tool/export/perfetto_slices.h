/* Lays one thread's slices out on tracks, on each of which they must nest.
 *
 * Slices come latest end first. So an outer one comes before all that it holds, and memory grows
 * only with the depth. The reader sorts events by time but keeps the file's order of equal times,
 * which is backwards here: so each is made at least 1 ns earlier than the one before. */
#ifndef SONDE_EXPORT_PERFETTO_SLICES_H
#define SONDE_EXPORT_PERFETTO_SLICES_H

#include "tool/export/perfetto_packets.h"
#include "tool/result/timeline.h"

enum { SIDE_LANES = 32 };

/* A track beside the thread's own, whose slices follow each other. */
struct side_lane {
    uint64_t track, earliest_ns;
};

/* Set `packets`, and zero the rest. */
struct slices {
    struct packets *packets;
    uint64_t track;
    uint64_t reached_ns, written_ns; /* on that track: the earliest edge, and what it became */
    VEC(struct placed_slice) open;   /* their ends are written, and their begins not yet */
    VEC(uint64_t) sends, receives;   /* ids; the sends of open slices come first */
    size_t placed_sends;
    struct side_lane crossed[SIDE_LANES], ranges[SIDE_LANES];
};

/* Finishes the last thread, and starts the one with this track. */
void slices_switch(struct slices *slices, uint64_t track);
/* The next slice sends or receives this message. */
void slices_add_message(struct slices *slices, const struct timeline_event *message);
void slices_add(struct slices *slices, const struct timeline_event *slice, struct label label);
void slices_finish(struct slices *slices);

#endif
