/* Perfetto's TracePacket messages, all on one sequence. */
#ifndef SONDE_EXPORT_PERFETTO_PACKETS_H
#define SONDE_EXPORT_PERFETTO_PACKETS_H

#include "common/base/map.h"
#include "tool/export/protobuf.h"

#include <stdbool.h>
#include <stdio.h>

enum packet_field {
    PACKET_TRACK_EVENT = 11,
    PACKET_INTERNED_DATA = 12,
    PACKET_TRACK_DESCRIPTOR = 60,
    PACKET_PERF_SAMPLE = 66,
};

enum track_field { TRACK_NAME = 2, TRACK_PROCESS = 3, TRACK_THREAD = 4, TRACK_COUNTER = 8 };

enum track_event_type { SLICE_BEGIN = 1, SLICE_END, TRACK_INSTANT, TRACK_VALUE };

enum track_event_field {
    TRACK_EVENT_REAL = 44,
    TRACK_EVENT_FLOW = 47,
    TRACK_EVENT_FLOW_END = 48,
};

/* Set the first two, and zero the rest. */
struct packets {
    FILE *out;
    uint64_t origin_ns; /* on CLOCK_MONOTONIC; is added to all moments */
    struct protobuf buffer;
    size_t packet_mark, body_mark;
    uint64_t track_count;
    struct bytes_map names, categories;
};

/* The ids of an event's name and category. */
struct label {
    uint32_t name, category;
};

void packets_start(struct packets *packets, uint64_t origin_unix_ns);
void packets_finish(struct packets *packets);

/* Each of these three opens a packet, and the caller adds fields to its body until packet_end. */
struct protobuf *packet_begin(struct packets *packets, enum packet_field body, uint64_t time_ns);
/* Returns the new track's uuid. `parent` may be 0. */
uint64_t packet_begin_track(struct packets *packets, uint64_t parent);
/* A zeroed label is none. */
struct protobuf *packet_begin_event(struct packets *packets, enum track_event_type type,
                                    uint64_t track, uint64_t time_ns, struct label label);
void packet_end(struct packets *packets);

/* Arguments of the event that is open. */
void packet_number_argument(struct packets *packets, const char *name, uint64_t value);
void packet_text_argument(struct packets *packets, const char *name, const char *text);

/* These write whole packets, so none may be open. */
uint64_t packets_track(struct packets *packets, uint64_t parent, const char *name);
void packets_intern_text(struct packets *packets, uint32_t table, uint64_t id, const char *text);
struct label packets_label(struct packets *packets, const char *category, const char *name);

#endif
