/* PAPI's event codes. A preset has a fixed one. Any other name gets one at its first use, and keeps
 * it for the life of the process. */
#ifndef SONDE_COMPAT_PAPI_EVENTS_H
#define SONDE_COMPAT_PAPI_EVENTS_H

#include "compat/papi/components.h"

#include <stdatomic.h>

struct papi_event {
    const char *name; /* as the program first spelled it */
    int component;
    const char *meaning;   /* of a preset */
    unsigned groups;       /* of a preset: its PAPI_PRESET_BIT_ bits */
    const char *canonical; /* of a native event: the core's name */
    atomic_uint listing;   /* of a native event: the last enumeration that met it */
};

/* NULL for no event's code. Safe in a signal handler. */
struct papi_event *papi_event(int code);

/* The code of a native event that the core has described, or an error. */
int papi_native_code(const char *name, const struct counter_event *event);

/* Asks the core for the event of a valid code, like counter_find. */
int papi_event_find(int code, struct counter_event *event, struct counter_problem *problem);

/* The same for any code, but it fails with PAPI's error. */
int papi_event_open(int code, struct counter_event *event);

/* Fails with PAPI's error for a problem of the core, which `name` had. */
__attribute__((cold)) int papi_fail_with(const char *name, const struct counter_problem *problem);

/* Fails for the negative errno of a read, a stop or a reset. */
int papi_fail_counting(int error);

#endif
