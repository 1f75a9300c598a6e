/* The single events of a traced run. */
#include "tool/export/perfetto.h"

#include "common/base/alloc.h"
#include "tool/export/perfetto_slices.h"
#include "tool/result/result.h"

/* Field numbers. */
enum { COUNTER_UNIT = 3, COUNTER_UNIT_NAME = 6 };

enum { UNIT_BYTES = 3 };

struct timeline_export {
    struct perfetto *trace;
    struct timeline_reader reader;
    VEC(struct label) labels; /* beside the reader's names; zero until first used */
    struct slices slices;
    uint32_t thread; /* whose they are */
    bool are_waits;
    struct map counters; /* from a process and a name's id to a track */
};

static const char *category_name(unsigned category)
{
    static const char *const names[TRACE_CATEGORIES] = {
        [TRACE_REGION] = "region", [TRACE_WAIT] = "wait", [TRACE_IO] = "io",    [TRACE_MPI] = "mpi",
        [TRACE_OPENMP] = "openmp", [TRACE_USER] = "user", [TRACE_NOTE] = "note"};

    return category < TRACE_CATEGORIES ? names[category] : "other";
}

/* The mark is in the name too, since arguments show only on a click. */
static struct label label_for(struct packets *packets, const struct timeline_event *event,
                              const char *name)
{
    char *shown =
        alloc_format("%s%s", name, event->flags & TIMELINE_UNFINISHED ? " (unfinished)" : "");
    struct label label = packets_label(packets, category_name(event->detail), shown);

    free(shown);
    return label;
}

static uint64_t counter_track(struct timeline_export *export, uint32_t process,
                              const struct timeline_event *event, struct label label)
{
    struct packets *packets = &export->trace->packets;
    uint32_t fresh = (uint32_t)packets->track_count + 1;
    uint32_t track = map_intern(&export->counters,
                                map_pair(export->trace->processes[process].id, label.name), fresh);

    if (track != fresh)
        return track;
    packet_begin_track(packets, export->trace->processes[process].track);
    protobuf_text(&packets->buffer, TRACK_NAME, export->reader.names.items[event->name]);
    size_t mark = protobuf_begin(&packets->buffer, TRACK_COUNTER);
    if (event->detail == TRACE_UNIT_BYTES)
        protobuf_number(&packets->buffer, COUNTER_UNIT, UNIT_BYTES);
    if (event->detail == TRACE_UNIT_CPUS)
        protobuf_text(&packets->buffer, COUNTER_UNIT_NAME, "CPUs");
    protobuf_end(&packets->buffer, mark);
    packet_end(packets);
    return track;
}

static void write_counter(struct timeline_export *export, uint32_t thread,
                          const struct timeline_event *event, struct label label)
{
    struct packets *packets = &export->trace->packets;
    uint32_t process = export->trace->profile->threads.items[thread].process;
    uint64_t track = counter_track(export, process, event, label);

    protobuf_fixed64(
        packet_begin_event(packets, TRACK_VALUE, track, event->end_ns, (struct label){0}),
        TRACK_EVENT_REAL, event->value);
    packet_end(packets);
}

static void write_event(struct timeline_export *export, uint32_t thread,
                        const struct timeline_event *event)
{
    struct packets *packets = &export->trace->packets;
    struct label *label = &export->labels.items[event->name];

    if (!label->name)
        *label = label_for(packets, event, export->reader.names.items[event->name]);
    switch (event->kind) {
    case TIMELINE_SLICE:
    case TIMELINE_RANGE:
    case TIMELINE_WAIT:
        slices_add(&export->slices, event, *label);
        break;
    case TIMELINE_SEND:
    case TIMELINE_RECEIVE:
        slices_add_message(&export->slices, event);
        break;
    case TIMELINE_INSTANT:
        packet_begin_event(packets, TRACK_INSTANT, export->slices.track, event->end_ns, *label);
        packet_end(packets);
        break;
    case TIMELINE_COUNTER:
        write_counter(export, thread, event, *label);
        break;
    default:
        break;
    }
}

static void choose_track(struct timeline_export *export, uint32_t thread, bool are_waits)
{
    uint64_t own = export->trace->threads[thread].track;

    if (export->thread != thread || export->are_waits != are_waits)
        slices_switch(&export->slices,
                      are_waits ? packets_track(&export->trace->packets, own, "waits") : own);
    export->thread = thread;
    export->are_waits = are_waits;
}

static bool write_block(void *context, const struct timeline_block *block)
{
    struct timeline_export *export = context;
    const struct perfetto *trace = export->trace;

    if (ferror(trace->packets.out))
        return true;
    if (block->thread >= trace->profile->threads.count || !timeline_read(&export->reader, block))
        return false;
    if (export->reader.events.count)
        choose_track(export, block->thread, export->reader.events.items->kind == TIMELINE_WAIT);
    export->labels.count = 0;
    while (export->labels.count < export->reader.names.count)
        VEC_PUSH(&export->labels, (struct label){0});
    for (size_t i = export->reader.events.count; i-- > 0;)
        write_event(export, block->thread, &export->reader.events.items[i]);
    return true;
}

int perfetto_write_timeline(struct perfetto *trace, const char *path, struct error *error)
{
    struct timeline_export export = {
        .trace = trace, .thread = NONE, .slices = {.packets = &trace->packets}};
    int status = result_scan_timeline(path, write_block, &export, error);

    slices_finish(&export.slices);
    timeline_reader_free(&export.reader);
    VEC_FREE(&export.labels);
    map_free(&export.counters);
    return status;
}
