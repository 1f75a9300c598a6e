/* What `sonde record --trace` adds to the stream. A chunk of kind RAW_CHUNK_TRACE holds one
 * RAW_TRACE record, which grows with the chunk. Its words are events, each of them short (one
 * word, odd) or long. Moments are ticks of the region clock. */
#ifndef SONDE_STREAM_TRACE_RECORD_H
#define SONDE_STREAM_TRACE_RECORD_H

#include "common/base/trace_category.h"
#include "common/stream/layout.h"

/* Unless a comment says otherwise, `name` is the number of a RAW_TRACE_NAME and `detail` is a
 * category. */
enum raw_trace_kind {
    RAW_TRACE_OWNER,  /* `name` is the thread of the events that follow */
    RAW_TRACE_REGION, /* `name` is a region's number, `value` its start, `detail` a fate */
    RAW_TRACE_SLICE,  /* `value` is its start */
    RAW_TRACE_BEGIN,
    RAW_TRACE_END, /* `value` is its begin's moment */
    RAW_TRACE_INSTANT,
    RAW_TRACE_RANGE_START, /* `value` is its id */
    RAW_TRACE_RANGE_STOP,
    RAW_TRACE_COUNTER, /* `value` holds a double's bits, and `detail` a unit */
    RAW_TRACE_MESSAGE, /* `value` is the number of a RAW_MESSAGE */
    RAW_TRACE_BYTES,   /* `value` is what the innermost begun slice has moved */
};

enum raw_trace_fate { RAW_TRACE_NESTED, RAW_TRACE_CROSSED, RAW_TRACE_UNENDED, RAW_TRACE_CUT };

struct raw_trace_event {
    uint8_t zero, kind;
    uint16_t detail;
    uint32_t name;
    uint64_t time, value;
};

/* A short event is a nested region's call. From the top: the region's number, the ticks from the
 * last event's moment to the call's end, the call's ticks, and a set bit. */
enum { RAW_SHORT_TICK_BITS = 22, RAW_SHORT_REGION_BITS = 19 };

struct raw_trace {
    struct raw_record head;
    uint32_t thread;
    uint64_t words[];
};

struct raw_trace_name {
    struct raw_record head;
    uint32_t number; /* from 1, in its process image */
    char text[];     /* ends with a NUL */
};

/* One end of a message between two ranks. */
struct raw_message {
    struct raw_record head;
    uint32_t is_receive;
    uint64_t number;          /* from 0, in its process image */
    uint64_t posted;          /* rises in the order in which the process posted its operations */
    uint64_t communicator;    /* the same in both ranks */
    int32_t sender, receiver; /* their ranks in it */
    int32_t tag;
};

static inline uint64_t raw_trace_bits(double value)
{
    return (union {
               double real;
               uint64_t bits;
           }){value}
        .bits;
}

#endif
