/* Libraries' handles. The handle of a counter, a recorder or a counting set is its event. */
#ifndef SONDE_COMPAT_SDE_LIBRARY_H
#define SONDE_COMPAT_SDE_LIBRARY_H

#include "runtime/counters/sde/publish.h"

#pragma GCC visibility push(default)
#include "sde_lib.h"
#pragma GCC visibility pop

/* False for NULL and while it is disabled: the call is then to succeed and do nothing. */
bool library_is_on(const void *library);

/* The same for the library of an event, which may be NULL. */
static inline bool library_of_event_is_on(const struct sde_event *event)
{
    return event && library_is_on(sde_definition(event)->publisher);
}

/* The event LIB::NAMESUFFIX, published or not. Returns an SDE code. */
int library_event(const void *library, const char *name, const char *suffix,
                  struct sde_event **event);

/* Publishes it in the library's name. */
void library_publish(const void *library, struct sde_event *event,
                     struct sde_definition definition);

/* Calls `init` for a caller whose address is known. */
papi_handle_t library_open(const char *name, const void *caller);

/* Guards the list of libraries, and the making of recorders and counting sets. */
void library_lock(void);
void library_unlock(void);

#endif
