/* The events that the program has switched on, and the counters behind them. */
#ifndef SONDE_GPTL_EVENTS_CHOICE_H
#define SONDE_GPTL_EVENTS_CHOICE_H

#include "runtime/counters/counters.h"

enum { GPTL_EVENTS_MOST = 9, GPTL_COUNTERS_MOST = 2 * GPTL_EVENTS_MOST };

struct gptl_event {
    int code;
    char name[COUNTER_NAME_BYTES];
    int counter, divisor; /* places among the counters; the second is -1 but for a ratio */
};

struct gptl_choice {
    int event_count, counter_count;
    struct gptl_event events[GPTL_EVENTS_MOST];
    struct counter_event counters[GPTL_COUNTERS_MOST];
};

extern struct gptl_choice gptl_choice;

/* GPTLsetoption for an event's code. */
int gptl_event_choose(int code, bool is_on);
void gptl_choice_reset(void);

/* Finds a chosen event, or a counter behind one. False after an error in the name of `call`. */
bool gptl_event_find(const char *call, const char *name, struct gptl_event *event);

/* A stopped set of all the counters; or NULL, with the problem. */
struct counter_set *gptl_choice_open(struct counter_problem *problem);

#endif
