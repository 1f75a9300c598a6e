/* The process's software-defined events: numbers that its own libraries publish.
 * An event is named "LIB::NAME", without the "sde:::" that event lists put first. Its record is
 * never freed, so a pointer to it is valid before it is published and after it is withdrawn. */
#ifndef SONDE_COUNTERS_SDE_REGISTRY_H
#define SONDE_COUNTERS_SDE_REGISTRY_H

#include "runtime/export.h"

#include <stdbool.h>
#include <stdint.h>

#define SDE_PREFIX "sde:::"

struct sde_event;

/* What a value's 64 bits hold. An SDE_POINTER is to fresh memory, which its reader must free. */
enum sde_type { SDE_INTEGER, SDE_REAL, SDE_POINTER };

struct sde_info {
    const char *name;        /* valid for good */
    const char *description; /* valid for good; "" if there is none */
    enum sde_type type;
    bool is_instant;   /* a level; otherwise a total, of which only the change matters */
    bool is_published; /* now */
    bool was_published;
};

/* NULL if nobody has used the name. Takes no lock. */
struct sde_event *sde_find(const char *name) EXPORTED(sde_find);
/* Makes the record if there is none. NULL without memory. */
struct sde_event *sde_intern(const char *name) EXPORTED(sde_intern);
/* All records, oldest first: NULL gives the first, and follows the last. Takes no lock. */
struct sde_event *sde_next(const struct sde_event *event) EXPORTED(sde_next);
struct sde_info sde_info(const struct sde_event *event) EXPORTED(sde_info);

/* The present value, or the last known one of an event that was withdrawn. A total goes on from
 * there if it is published again. False if the event never had a value. Takes no lock, but may run
 * the library's callback. */
bool sde_read(struct sde_event *event, int64_t *value) EXPORTED(sde_read);
/* The same for a number that is published. False for a variable that is no longer mapped, and
 * unless `may_call`, for all that could run a callback: it is then safe in a signal handler. */
bool sde_read_with_care(struct sde_event *event, bool may_call, int64_t *value);

/* The process has one observer. It is called, with no lock held, just after an event is published,
 * and when one is about to go (unregistered, shut down or unloaded), with its last known value.
 * Either function may be NULL. While there is an observer, every event keeps its last value. */
struct sde_observer {
    void (*published)(struct sde_event *event);
    void (*leaving)(struct sde_event *event, int64_t value);
};
void sde_observe(const struct sde_observer *observer) EXPORTED(sde_observe);

#endif
