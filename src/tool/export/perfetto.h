/* What the parts of the Perfetto export share. */
#ifndef SONDE_EXPORT_PERFETTO_H
#define SONDE_EXPORT_PERFETTO_H

#include "tool/export/export.h"
#include "tool/export/perfetto_packets.h"

/* A process or a thread as the trace knows it. */
struct perfetto_task {
    uint64_t track;
    uint32_t id; /* its pid or tid, unless another has that */
};

struct perfetto {
    const struct profile *profile;
    struct packets packets;
    struct perfetto_task *processes, *threads; /* beside the profile's */
};

void perfetto_write_samples(struct perfetto *trace);
/* Reads the timeline of the result at `path` a block at a time. */
int perfetto_write_timeline(struct perfetto *trace, const char *path, struct error *error);

#endif
