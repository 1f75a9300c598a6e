/* The single events of a traced run, in blocks that each need no other to be read. */
#ifndef SONDE_RESULT_TIMELINE_H
#define SONDE_RESULT_TIMELINE_H

#include "common/base/trace_category.h"
#include "tool/result/profile.h"

/* The numbers of these two are stored in results. */
enum timeline_kind {
    TIMELINE_SLICE, /* `value` is the bytes that it moved, or 0 */
    TIMELINE_RANGE, /* it may overlap anything, and may have ended in another thread */
    TIMELINE_INSTANT,
    TIMELINE_COUNTER, /* of the process; `value` holds a double's bits */
    TIMELINE_SEND,    /* these two follow their slice; `value` is the message's id */
    TIMELINE_RECEIVE,
    TIMELINE_WAIT, /* a thread's waits have blocks of their own, since they may cross its slices */
    TIMELINE_KINDS
};

enum timeline_flag {
    TIMELINE_UNFINISHED = 1, /* it never ended, and was closed with what lay around it */
    TIMELINE_CROSSED = 2,    /* it outlived the slice that it began in */
};

/* A thread's slices come in the order of their ends, but for crossed ones. */
struct timeline_event {
    uint8_t kind, flags;
    uint8_t detail; /* a counter's enum trace_unit; else an enum trace_category */
    uint32_t name;  /* an index: in the writer's caller's names, or in the reader's */
    uint64_t start_ns, end_ns;
    uint64_t value;
};

/* Makes one thread's blocks. A zeroed one is ready. */
struct timeline_writer {
    VEC(uint8_t) bytes;
    struct map labels;
    uint64_t last_ns;
    VEC(struct timeline_block) blocks;
};

/* `text` is what the event's name stands for. */
void timeline_write(struct timeline_writer *writer, struct profile *profile,
                    const struct timeline_event *event, const char *text);
/* Gives the blocks to the profile, and frees the writer. With NONE for `thread` it only frees. */
void timeline_finish(struct timeline_writer *writer, struct profile *profile, uint32_t thread);

/* A zeroed one is ready. What it holds is good while the block is, and until its next use. */
struct timeline_reader {
    VEC(struct timeline_event) events;
    VEC(const char *) names;
    VEC(uint32_t) labels; /* beside the names */
};

/* False if the block is damaged. */
bool timeline_read(struct timeline_reader *reader, const struct timeline_block *block);
void timeline_reader_free(struct timeline_reader *reader);

#endif
