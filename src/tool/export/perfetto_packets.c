#include "tool/export/perfetto_packets.h"

#include "common/base/vec.h"
#include "tool/export/export.h"

#include <string.h>

enum { FLUSH_BYTES = 256 * 1024 };

/* Field numbers. */
enum { TRACE_PACKET = 1 };
enum { PACKET_CLOCKS = 6, PACKET_TIME = 8, PACKET_SEQUENCE = 10, PACKET_FLAGS = 13 };
enum { PACKET_DEFAULTS = 59, DEFAULT_CLOCK = 58 };
enum { CLOCKS_READING = 1, CLOCKS_PRIMARY = 2, READING_CLOCK = 1, READING_TIME = 2 };
enum { TRACK_UUID = 1, TRACK_PARENT = 5 };
enum { OF_CATEGORY = 3, OF_ARGUMENT = 4, OF_TYPE = 9, OF_NAME = 10, OF_TRACK = 11 };
enum { ARGUMENT_NUMBER = 3, ARGUMENT_TEXT = 6, ARGUMENT_NAME = 10 };
enum { INTERNED_CATEGORIES = 1, INTERNED_NAMES = 2 };
enum { INTERNED_ID = 1, INTERNED_TEXT = 2 };

enum { STATE_CLEARED = 1, STATE_NEEDED = 2 };
enum { REAL_CLOCK = 1, MONOTONIC_CLOCK = 3 };

static void open_packet(struct packets *packets, unsigned flags)
{
    packets->packet_mark = protobuf_begin(&packets->buffer, TRACE_PACKET);
    protobuf_number(&packets->buffer, PACKET_SEQUENCE, 1);
    protobuf_number(&packets->buffer, PACKET_FLAGS, flags);
}

static void flush(struct packets *packets)
{
    fwrite(packets->buffer.items, 1, packets->buffer.count, packets->out);
    packets->buffer.count = 0;
}

static void put_reading(struct protobuf *body, unsigned clock, uint64_t time_ns)
{
    size_t mark = protobuf_begin(body, CLOCKS_READING);

    protobuf_number(body, READING_CLOCK, clock);
    protobuf_number(body, READING_TIME, time_ns);
    protobuf_end(body, mark);
}

/* By the first packet, up to the clocks' readings. */
static bool is_trace(const struct old_file *file)
{
    return old_file_has(file, "\x0a", 0) &&
           old_file_has(file, "\x50\x01\x68\x01\xda\x03\x03\xd0\x03\x03\x32", 2);
}

const struct file_kind perfetto_kind = {"a Perfetto trace of sonde's", is_trace};

/* Without this first packet, a reader drops all interned data in silence, and takes the moments for
 * CLOCK_BOOTTIME's. */
void packets_start(struct packets *packets, uint64_t origin_unix_ns)
{
    struct protobuf *buffer = &packets->buffer;

    open_packet(packets, STATE_CLEARED);
    size_t mark = protobuf_begin(buffer, PACKET_DEFAULTS);
    protobuf_number(buffer, DEFAULT_CLOCK, MONOTONIC_CLOCK);
    protobuf_end(buffer, mark);
    packets->body_mark = protobuf_begin(buffer, PACKET_CLOCKS);
    put_reading(buffer, MONOTONIC_CLOCK, packets->origin_ns);
    put_reading(buffer, REAL_CLOCK, origin_unix_ns);
    protobuf_number(buffer, CLOCKS_PRIMARY, MONOTONIC_CLOCK);
    packet_end(packets);
}

void packets_finish(struct packets *packets)
{
    flush(packets);
    VEC_FREE(&packets->buffer);
    bytes_map_free(&packets->names);
    bytes_map_free(&packets->categories);
}

struct protobuf *packet_begin(struct packets *packets, enum packet_field body, uint64_t time_ns)
{
    open_packet(packets, STATE_NEEDED);
    protobuf_number(&packets->buffer, PACKET_TIME, packets->origin_ns + time_ns);
    packets->body_mark = protobuf_begin(&packets->buffer, body);
    return &packets->buffer;
}

uint64_t packet_begin_track(struct packets *packets, uint64_t parent)
{
    struct protobuf *body = packet_begin(packets, PACKET_TRACK_DESCRIPTOR, 0);

    protobuf_number(body, TRACK_UUID, ++packets->track_count);
    if (parent)
        protobuf_number(body, TRACK_PARENT, parent);
    return packets->track_count;
}

struct protobuf *packet_begin_event(struct packets *packets, enum track_event_type type,
                                    uint64_t track, uint64_t time_ns, struct label label)
{
    struct protobuf *body = packet_begin(packets, PACKET_TRACK_EVENT, time_ns);

    protobuf_number(body, OF_TYPE, type);
    protobuf_number(body, OF_TRACK, track);
    if (label.name) {
        protobuf_number(body, OF_NAME, label.name);
        protobuf_number(body, OF_CATEGORY, label.category);
    }
    return body;
}

void packet_end(struct packets *packets)
{
    protobuf_end(&packets->buffer, packets->body_mark);
    protobuf_end(&packets->buffer, packets->packet_mark);
    if (packets->buffer.count >= FLUSH_BYTES)
        flush(packets);
}

static size_t begin_argument(struct protobuf *body, const char *name)
{
    size_t mark = protobuf_begin(body, OF_ARGUMENT);

    protobuf_bytes(body, ARGUMENT_NAME, name, strlen(name));
    return mark;
}

void packet_number_argument(struct packets *packets, const char *name, uint64_t value)
{
    size_t mark = begin_argument(&packets->buffer, name);

    protobuf_number(&packets->buffer, ARGUMENT_NUMBER, value);
    protobuf_end(&packets->buffer, mark);
}

void packet_text_argument(struct packets *packets, const char *name, const char *text)
{
    size_t mark = begin_argument(&packets->buffer, name);

    protobuf_text(&packets->buffer, ARGUMENT_TEXT, text);
    protobuf_end(&packets->buffer, mark);
}

uint64_t packets_track(struct packets *packets, uint64_t parent, const char *name)
{
    uint64_t track = packet_begin_track(packets, parent);

    protobuf_text(&packets->buffer, TRACK_NAME, name);
    packet_end(packets);
    return track;
}

void packets_intern_text(struct packets *packets, uint32_t table, uint64_t id, const char *text)
{
    struct protobuf *body = packet_begin(packets, PACKET_INTERNED_DATA, 0);
    size_t mark = protobuf_begin(body, table);

    protobuf_number(body, INTERNED_ID, id);
    protobuf_text(body, INTERNED_TEXT, text);
    protobuf_end(body, mark);
    packet_end(packets);
}

static uint32_t intern(struct packets *packets, struct bytes_map *known, uint32_t table,
                       const char *text)
{
    uint32_t fresh = (uint32_t)known->count + 1;
    uint32_t id = bytes_map_intern(known, text, strlen(text), fresh);

    if (id == fresh)
        packets_intern_text(packets, table, id, text);
    return id;
}

struct label packets_label(struct packets *packets, const char *category, const char *name)
{
    uint32_t name_id = intern(packets, &packets->names, INTERNED_NAMES, name);

    return (struct label){name_id,
                          intern(packets, &packets->categories, INTERNED_CATEGORIES, category)};
}
