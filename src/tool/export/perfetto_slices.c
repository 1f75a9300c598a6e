#include "tool/export/perfetto_slices.h"

#include <string.h>

struct placed_slice {
    uint64_t start_ns, bytes;
    struct label label;
    uint8_t flags;
    size_t first_send;
};

/* An arrow runs from the begin of a send to the end of the call that completes its receive, and so
 * forwards in time. */
static void write_begin(struct slices *slices, const struct placed_slice *slice, uint64_t track,
                        uint64_t time_ns, size_t sends_end)
{
    struct packets *packets = slices->packets;
    struct protobuf *body = packet_begin_event(packets, SLICE_BEGIN, track, time_ns, slice->label);

    for (size_t i = slice->first_send; i < sends_end; i++)
        protobuf_fixed64(body, TRACK_EVENT_FLOW, slices->sends.items[i]);
    if (slice->bytes)
        packet_number_argument(packets, "bytes", slice->bytes);
    if (slice->flags & TIMELINE_UNFINISHED)
        packet_number_argument(packets, "unfinished", 1);
    if (slice->flags & TIMELINE_CROSSED)
        packet_number_argument(packets, "crossed", 1);
    packet_end(packets);
}

static void write_end(struct slices *slices, uint64_t track, uint64_t time_ns)
{
    struct protobuf *body =
        packet_begin_event(slices->packets, SLICE_END, track, time_ns, (struct label){0});

    VEC_EACH(id, &slices->receives)
        protobuf_fixed64(body, TRACK_EVENT_FLOW_END, *id);
    slices->receives.count = 0;
    packet_end(slices->packets);
}

static uint64_t next_edge(struct slices *slices, uint64_t time_ns)
{
    slices->reached_ns = time_ns;
    if (time_ns < slices->written_ns)
        slices->written_ns = time_ns;
    else if (slices->written_ns)
        slices->written_ns--;
    return slices->written_ns;
}

/* Writes the begins that are not before `time_ns`. */
static void go_back_to(struct slices *slices, uint64_t time_ns)
{
    size_t sends_end = slices->placed_sends, waiting = slices->sends.count - sends_end;

    while (slices->open.count && VEC_LAST(&slices->open)->start_ns >= time_ns) {
        const struct placed_slice *slice = &slices->open.items[--slices->open.count];

        write_begin(slices, slice, slices->track, next_edge(slices, slice->start_ns), sends_end);
        sends_end = slice->first_send;
    }
    if (waiting)
        memmove(slices->sends.items + sends_end, slices->sends.items + slices->placed_sends,
                waiting * sizeof *slices->sends.items);
    slices->placed_sends = sends_end;
    slices->sends.count = sends_end + waiting;
}

/* When all lanes are taken, the slice gets a track of its own. */
static uint64_t side_track(struct slices *slices, const struct timeline_event *slice)
{
    bool is_range = slice->kind == TIMELINE_RANGE;
    struct side_lane *lanes = is_range ? slices->ranges : slices->crossed, *lane = lanes;

    while (lane < lanes + SIDE_LANES - 1 && lane->track && slice->end_ns >= lane->earliest_ns)
        lane++;
    if (!lane->track || slice->end_ns >= lane->earliest_ns)
        lane->track =
            packets_track(slices->packets, slices->track, is_range ? "ranges" : "overlapping");
    lane->earliest_ns = slice->start_ns;
    return lane->track;
}

static bool make_room(struct slices *slices, const struct timeline_event *slice)
{
    if (slice->kind == TIMELINE_RANGE || (slice->flags & TIMELINE_CROSSED) ||
        slice->end_ns > slices->reached_ns)
        return false;
    go_back_to(slices, slice->end_ns);
    return !slices->open.count || VEC_LAST(&slices->open)->start_ns <= slice->start_ns;
}

void slices_add(struct slices *slices, const struct timeline_event *slice, struct label label)
{
    bool nests = make_room(slices, slice);
    struct placed_slice placed = {slice->start_ns, slice->value, label, slice->flags,
                                  slices->placed_sends};

    if (nests) {
        write_end(slices, slices->track, next_edge(slices, slice->end_ns));
        VEC_PUSH(&slices->open, placed);
        slices->placed_sends = slices->sends.count;
        return;
    }
    uint64_t track = side_track(slices, slice);
    write_begin(slices, &placed, track, slice->start_ns, slices->sends.count);
    write_end(slices, track, slice->end_ns);
    slices->sends.count = slices->placed_sends;
}

void slices_add_message(struct slices *slices, const struct timeline_event *message)
{
    if (message->kind == TIMELINE_SEND)
        VEC_PUSH(&slices->sends, message->value);
    else
        VEC_PUSH(&slices->receives, message->value);
}

void slices_switch(struct slices *slices, uint64_t track)
{
    go_back_to(slices, 0);
    slices->track = track;
    slices->reached_ns = slices->written_ns = UINT64_MAX;
    memset(slices->crossed, 0, sizeof slices->crossed);
    memset(slices->ranges, 0, sizeof slices->ranges);
}

void slices_finish(struct slices *slices)
{
    go_back_to(slices, 0);
    VEC_FREE(&slices->open);
    VEC_FREE(&slices->sends);
    VEC_FREE(&slices->receives);
}
