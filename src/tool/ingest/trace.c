#include "tool/ingest/trace.h"

#include "tool/ingest/state.h"

#include <string.h>

struct begun {
    uint64_t ticks;
    struct timeline_event event;
    size_t first_message; /* in its thread's list */
};

struct traced_thread {
    struct timeline_writer writer;
    VEC(struct begun) begun;
    VEC(struct timeline_event) messages; /* of the slices that have begun */
    VEC(struct timeline_event) ranges;
    uint64_t last_ns;
};

struct range_edge {
    uint64_t id;
    uint32_t thread; /* in the trace's list */
    bool is_stop;
    struct timeline_event event;
};

static uint64_t moment(const struct ingest *ingest, uint64_t ticks)
{
    return since_start(ingest, moment_of(&ingest->trace.clock, ticks));
}

static uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static uint32_t add_name(struct trace *trace, const char *text)
{
    VEC_PUSH(&trace->names, text);
    return (uint32_t)trace->names.count - 1;
}

static uint32_t name_in(const struct map *places, uint32_t number)
{
    uint32_t place = map_find(places, number);

    return place == NONE ? 0 : place;
}

static struct traced_thread *thread_numbered(struct trace *trace, uint32_t number)
{
    uint32_t place = map_intern(&trace->thread_places, number, (uint32_t)trace->threads.count);

    if (place == trace->threads.count)
        VEC_PUSH(&trace->threads, (struct traced_thread){0});
    return &trace->threads.items[place];
}

void trace_read_header(struct ingest *ingest, const struct raw_header *header)
{
    struct trace *trace = &ingest->trace;

    trace->clock = header->region_clock;
    trace->clock.ns_per_tick = header->trace_ns_per_tick;
    trace->full_ns = since_start(ingest, header->trace_full_ns);
    add_name(trace, "[name not recorded]");
}

void trace_read_name(struct ingest *ingest, const struct raw_trace_name *raw)
{
    map_set(&ingest->trace.name_places, raw->number,
            add_name(&ingest->trace, arena_string(&ingest->profile->text, raw->text)));
}

static void learn_regions(struct ingest *ingest)
{
    struct trace *trace = &ingest->trace;

    if (trace->region_places.count)
        return;
    VEC_EACH(node, &ingest->regions.nodes) {
        const struct traced_thread *owner =
            thread_numbered(trace, ingest->threads.items[node->thread].number);

        map_set(&trace->region_owners, node->number, (uint32_t)(owner - trace->threads.items));
        map_set(&trace->region_places, node->number,
                add_name(trace, ingest->regions.names.items[node->name]));
    }
}

/* A reset of the timers cuts the calls of other threads too. */
static struct traced_thread *caller_of(struct trace *trace, const struct raw_trace_event *call,
                                       struct traced_thread *writer)
{
    uint32_t owner =
        call->detail == RAW_TRACE_CUT ? map_find(&trace->region_owners, call->name) : NONE;

    return owner == NONE ? writer : &trace->threads.items[owner];
}

static void add(struct ingest *ingest, struct traced_thread *thread, struct timeline_event event)
{
    if (event.start_ns > event.end_ns) /* two CPUs' counters may differ by a few ticks */
        event.start_ns = event.end_ns;
    thread->last_ns = later(thread->last_ns, event.end_ns);
    timeline_write(&thread->writer, ingest->profile, &event, ingest->trace.names.items[event.name]);
}

static struct timeline_event region_call(const struct ingest *ingest, uint32_t number,
                                         uint64_t start, uint64_t end, unsigned fate)
{
    return (struct timeline_event){
        .kind = TIMELINE_SLICE,
        .flags = (fate == RAW_TRACE_CROSSED || fate == RAW_TRACE_CUT ? TIMELINE_CROSSED : 0) |
                 (fate == RAW_TRACE_UNENDED || fate == RAW_TRACE_CUT ? TIMELINE_UNFINISHED : 0),
        .detail = TRACE_REGION,
        .name = name_in(&ingest->trace.region_places, number),
        .start_ns = moment(ingest, start),
        .end_ns = moment(ingest, end),
    };
}

static void close_innermost(struct ingest *ingest, struct traced_thread *thread, uint64_t end_ns,
                            uint8_t flags)
{
    struct begun begun = thread->begun.items[--thread->begun.count];

    begun.event.end_ns = end_ns;
    begun.event.flags |= flags;
    add(ingest, thread, begun.event);
    for (size_t i = begun.first_message; i < thread->messages.count; i++) {
        struct timeline_event message = thread->messages.items[i];

        message.start_ns = message.end_ns = end_ns;
        add(ingest, thread, message);
    }
    thread->messages.count = begun.first_message;
}

/* Slices inside the one that ends were left by a jump or an exception. */
static void on_end(struct ingest *ingest, struct traced_thread *thread, uint64_t begun_ticks,
                   uint64_t end_ns)
{
    size_t depth = thread->begun.count;

    while (depth && thread->begun.items[depth - 1].ticks != begun_ticks)
        depth--;
    while (depth && thread->begun.count >= depth)
        close_innermost(ingest, thread, end_ns,
                        thread->begun.count > depth ? TIMELINE_UNFINISHED : 0);
}

static void on_message(struct trace *trace, struct traced_thread *thread, uint64_t number)
{
    const struct message_end *end = messages_find(&trace->messages, number);

    if (end && thread->begun.count)
        VEC_PUSH(&thread->messages,
                 (struct timeline_event){.kind = end->is_receive ? TIMELINE_RECEIVE : TIMELINE_SEND,
                                         .name = VEC_LAST(&thread->begun)->event.name,
                                         .value = end->id});
}

static void on_long_event(struct ingest *ingest, struct traced_thread *thread,
                          const struct raw_trace_event *raw)
{
    struct trace *trace = &ingest->trace;
    uint64_t now_ns = moment(ingest, raw->time);
    struct timeline_event event = {.kind = TIMELINE_SLICE,
                                   .detail = (uint8_t)raw->detail,
                                   .name = name_in(&trace->name_places, raw->name),
                                   .start_ns = now_ns,
                                   .end_ns = now_ns};

    switch (raw->kind) {
    case RAW_TRACE_REGION:
        add(ingest, caller_of(trace, raw, thread),
            region_call(ingest, raw->name, raw->value, raw->time, raw->detail));
        break;
    case RAW_TRACE_SLICE:
        event.start_ns = moment(ingest, raw->value);
        add(ingest, thread, event);
        break;
    case RAW_TRACE_INSTANT:
    case RAW_TRACE_COUNTER:
        event.kind = raw->kind == RAW_TRACE_INSTANT ? TIMELINE_INSTANT : TIMELINE_COUNTER;
        event.value = raw->value;
        add(ingest, thread, event);
        break;
    case RAW_TRACE_BEGIN:
        VEC_PUSH(&thread->begun, (struct begun){raw->time, event, thread->messages.count});
        break;
    case RAW_TRACE_END:
        on_end(ingest, thread, raw->value, now_ns);
        break;
    case RAW_TRACE_BYTES:
        if (thread->begun.count)
            VEC_LAST(&thread->begun)->event.value = raw->value;
        break;
    case RAW_TRACE_MESSAGE:
        on_message(trace, thread, raw->value);
        break;
    case RAW_TRACE_RANGE_START:
    case RAW_TRACE_RANGE_STOP:
        event.kind = TIMELINE_RANGE;
        VEC_PUSH(&trace->edges,
                 (struct range_edge){raw->value, (uint32_t)(thread - trace->threads.items),
                                     raw->kind == RAW_TRACE_RANGE_STOP, event});
        break;
    default:
        break;
    }
}

void trace_read_events(struct ingest *ingest, const struct raw_trace *raw)
{
    const uint64_t tick_mask = (1ULL << RAW_SHORT_TICK_BITS) - 1;
    const uint64_t *at = raw->words, *end = at + (raw->head.size - sizeof *raw) / sizeof *at;
    struct raw_trace_event event;
    uint64_t time = 0;

    learn_regions(ingest);
    struct traced_thread *thread = thread_numbered(&ingest->trace, raw->thread);
    while (at < end) {
        if (*at & 1) {
            uint64_t word = *at++ >> 1;
            time += word >> RAW_SHORT_TICK_BITS & tick_mask;
            add(ingest, thread,
                region_call(ingest, (uint32_t)(word >> 2 * RAW_SHORT_TICK_BITS),
                            time - (word & tick_mask), time, RAW_TRACE_NESTED));
            continue;
        }
        if ((size_t)(end - at) < sizeof event / sizeof *at)
            return;
        memcpy(&event, at, sizeof event);
        at += sizeof event / sizeof *at;
        time = event.time;
        if (event.kind == RAW_TRACE_OWNER)
            thread = thread_numbered(&ingest->trace, event.name);
        else
            on_long_event(ingest, thread, &event);
    }
}

static int by_id(const void *left, const void *right)
{
    const struct range_edge *a = left, *b = right;

    if (a->id != b->id)
        return COMPARE(a->id, b->id);
    return a->event.end_ns != b->event.end_ns ? COMPARE(a->event.end_ns, b->event.end_ns)
                                              : COMPARE(a->is_stop, b->is_stop);
}

/* A range belongs to the thread that started it. */
static void pair_ranges(struct trace *trace, uint64_t end_ns)
{
    VEC_SORT(&trace->edges, by_id);
    VEC_EACH(edge, &trace->edges) {
        const struct range_edge *next = edge == VEC_LAST(&trace->edges) ? NULL : edge + 1;
        bool is_stopped = next && next->id == edge->id && next->is_stop;

        if (edge->is_stop)
            continue;
        edge->event.end_ns = is_stopped ? next->event.end_ns : later(end_ns, edge->event.start_ns);
        edge->event.flags = is_stopped ? 0 : TIMELINE_UNFINISHED;
        VEC_PUSH(&trace->threads.items[edge->thread].ranges, edge->event);
    }
}

/* They join the slices that have begun and not ended. */
static void add_open_regions(struct ingest *ingest)
{
    learn_regions(ingest);
    VEC_EACH(node, &ingest->regions.nodes) {
        if (!node->start)
            continue;
        struct traced_thread *thread =
            thread_numbered(&ingest->trace, ingest->threads.items[node->thread].number);
        struct timeline_event call = region_call(ingest, node->number, node->start, node->cut,
                                                 node->cut ? RAW_TRACE_CUT : RAW_TRACE_UNENDED);
        if (node->cut)
            add(ingest, thread, call);
        else
            VEC_PUSH(&thread->begun, (struct begun){node->start, call, 0});
    }
}

static int by_start(const void *left, const void *right)
{
    const struct begun *a = left, *b = right;

    return a->ticks != b->ticks ? COMPARE(a->ticks, b->ticks)
                                : COMPARE(a->event.name, b->event.name);
}

static int by_end(const void *left, const void *right)
{
    const struct timeline_event *a = left, *b = right;

    return COMPARE(a->end_ns, b->end_ns);
}

/* Once the trace is full, a slice's end may just be lost; only a region is known to be open. */
static void finish_thread(struct ingest *ingest, struct traced_thread *thread, uint64_t end_ns)
{
    uint64_t known_ns = ingest->trace.full_ns ? ingest->trace.full_ns : end_ns;

    VEC_SORT(&thread->begun, by_start);
    while (thread->begun.count) {
        struct begun *begun = VEC_LAST(&thread->begun);
        uint64_t until_ns = begun->event.detail == TRACE_REGION ? end_ns : known_ns;

        if (begun->event.detail == TRACE_REGION || begun->first_message > thread->messages.count)
            begun->first_message = thread->messages.count;
        close_innermost(ingest, thread,
                        later(later(until_ns, thread->last_ns), begun->event.start_ns),
                        TIMELINE_UNFINISHED);
    }
    VEC_SORT(&thread->ranges, by_end);
    VEC_EACH(range, &thread->ranges)
        add(ingest, thread, *range);
}

static void mark_full(struct ingest *ingest, struct traced_thread *thread)
{
    struct trace *trace = &ingest->trace;

    add(ingest, thread,
        (struct timeline_event){.kind = TIMELINE_INSTANT,
                                .detail = TRACE_NOTE,
                                .name = add_name(trace, "Trace full: later events are lost"),
                                .start_ns = trace->full_ns,
                                .end_ns = trace->full_ns});
}

static void trace_free(struct ingest *ingest)
{
    struct trace *trace = &ingest->trace;

    VEC_EACH(thread, &trace->threads) {
        timeline_finish(&thread->writer, ingest->profile, NONE);
        VEC_FREE(&thread->begun);
        VEC_FREE(&thread->messages);
        VEC_FREE(&thread->ranges);
    }
    VEC_FREE(&trace->threads);
    VEC_FREE(&trace->names);
    VEC_FREE(&trace->edges);
    VEC_FREE(&trace->messages.ends);
    map_free(&trace->name_places);
    map_free(&trace->region_places);
    map_free(&trace->thread_places);
    map_free(&trace->region_owners);
    *trace = (struct trace){0};
}

void trace_finish_image(struct ingest *ingest, uint64_t end_ns)
{
    struct profile *profile = ingest->profile;
    struct trace *trace = &ingest->trace;
    uint32_t first = VEC_LAST(&ingest->images)->first_thread;

    end_ns = since_start(ingest, end_ns);
    if (ingest->run->traces)
        add_open_regions(ingest);
    VEC_EACH(thread, &trace->threads)
        end_ns = later(end_ns, thread->last_ns);
    pair_ranges(trace, trace->full_ns ? trace->full_ns : end_ns);
    for (uint32_t i = first; ingest->run->traces && i < profile->threads.count; i++) {
        const struct thread_facts *facts = &ingest->threads.items[i];
        struct traced_thread *thread = thread_numbered(trace, facts->number);

        finish_thread(ingest, thread, facts->has_ended ? profile->threads.items[i].end_ns : end_ns);
        if (trace->full_ns && i == first)
            mark_full(ingest, thread);
        timeline_finish(&thread->writer, profile, i);
    }
    trace_free(ingest);
}
