/* An event's record, for the registry's own files. */
#ifndef SONDE_COUNTERS_SDE_EVENT_H
#define SONDE_COUNTERS_SDE_EVENT_H

#include "runtime/counters/sde/publish.h"

#include <stdatomic.h>
#include <stddef.h>

struct sde_member {
    struct sde_event *event;
    struct sde_member *_Atomic next;
};

struct sde_event {
    /* Set after the rest of the definition, and changed before it is. */
    _Atomic enum sde_kind kind;
    _Atomic bool is_published, was_published;
    _Atomic bool is_wanted;
    _Atomic int64_t count; /* of SDE_CREATED */
    _Atomic int64_t last;
    _Atomic bool has_last;
    int64_t carried; /* from earlier lives; added to each reading */
    struct sde_definition definition;
    struct sde_alarm *_Atomic alarms;
    struct sde_member *_Atomic members;
    const struct sde_object *object; /* whose unloading withdraws it; NULL for the program */
    const char *_Atomic description;
    struct sde_event *_Atomic next, *next_in_bucket;
    char name[];
};

/* Guards all changes to the registry. Never held while a library's code runs. */
void sde_lock(void);
void sde_unlock(void);

/* Whether it has the form LIB::NAME. */
bool sde_is_name(const char *name);

/* Zeroed, or NULL; errno is kept. */
void *sde_allocate(size_t size);

/* The event's object is being unloaded, and its destructors may have run. */
void sde_withdraw_unloaded(struct sde_event *event, bool is_variable_intact);

#endif
