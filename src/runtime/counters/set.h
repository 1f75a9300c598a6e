/* The inside of a set. */
#ifndef SONDE_COUNTERS_SET_H
#define SONDE_COUNTERS_SET_H

#include "runtime/counters/process.h"
#include "runtime/counters/source.h"

#include <ucontext.h>

/* An event as the user added it. */
struct member {
    struct counter_event event;
    int64_t threshold;
    bool is_polled;
};

struct part {
    const struct counter_source *source;
    void *state;
    struct counter_request request;
    const uint8_t *places; /* in the set, of each of its events */
};

/* The events of a set, sorted into open parts. A change to the set makes a new one. */
struct layout {
    size_t count, part_count;
    struct part parts[COUNTER_SET_MOST];
    uint8_t places[COUNTER_SET_MOST];
    int64_t thresholds[COUNTER_SET_MOST];
    struct member *members;
    struct counter_event events[]; /* part by part */
};

struct overflow {
    counter_overflow_handler *handler;
    void *context;
    int64_t due[COUNTER_SET_MOST]; /* the source's value that calls the handler next */
    _Atomic bool is_armed, is_held;
    struct watch *watch;
    void *triggers[COUNTER_SET_MOST]; /* the page that keeps each one's perf event alive */
    int timer;
    bool has_timer;
};

struct counter_set {
    struct layout *layout;
    uint64_t generation; /* of the process that started it; 0 while it is stopped */
    uint64_t scaled;
    bool has_offsets, shuns_descriptors;
    unsigned domains;
    int last_result;
    int64_t offsets[COUNTER_SET_MOST], last[COUNTER_SET_MOST];
    struct overflow overflow;
};

/* Stops it, if it runs, without a last read: nobody would free the pointers of that. */
void counter_set_abandon(struct counter_set *set);

/* Before the parts start, after that, and before they stop. The first leaves the handler held. */
int overflow_begin(struct counter_set *set, struct counter_problem *problem);
void overflow_release(struct counter_set *set);
void overflow_end(struct counter_set *set);

/* Calls the handlers of the calling thread's sets that are due. `renews` their triggers. */
void overflow_look(ucontext_t *interrupted, bool renews);
bool overflow_watches_caller(void);

/* Around a change to the parts' values, so that it does not count as growth. The first holds the
 * handler back, and returns what the second needs. */
bool overflow_suspend(struct counter_set *set);
void overflow_resume(struct counter_set *set, bool was_held);

#endif
