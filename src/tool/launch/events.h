/* What can be counted on this machine, as the lister tells it. */
#ifndef SONDE_LAUNCH_EVENTS_H
#define SONDE_LAUNCH_EVENTS_H

#include "common/base/error.h"
#include "common/base/vec.h"
#include "common/stream/event_listing.h"
#include "common/stream/run.h"

#include <stdbool.h>

struct listed_event {
    const char *fields[LISTED_FIELDS];
};

/* A zeroed one is empty. */
struct event_list {
    VEC(struct listed_event) events;
    VEC(char) text;
};

static inline bool event_is_missing(const struct listed_event *event)
{
    return !*event->fields[LISTED_SOURCE];
}

bool event_is_process_wide(const struct listed_event *event);

/* `question` is the lister's arguments, and ends with NULL. Either way `list` is to be freed. */
int event_list_ask(const char *const *question, struct event_list *list, struct error *error);
void event_list_free(struct event_list *list);

/* Enters the events of comma lists, which end with NULL, in the run. Fails unless all open. */
int events_choose(const char *const *lists, struct raw_run *run, struct error *error);

/* Counts the FLOPs of some matrix products, and fails unless they are as in theory. */
int events_calibrate(struct error *error);

#endif
