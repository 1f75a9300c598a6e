/* What recorders and counting sets share: a record that lasts for good, with a lock. */
#ifndef SONDE_COMPAT_SDE_STORE_H
#define SONDE_COMPAT_SDE_STORE_H

#include "compat/sde/library.h"

#include <pthread.h>

/* The first member of a recorder or a counting set. */
struct store {
    pthread_mutex_t lock;
    const struct sde_event *event;
    papi_sde_fptr_t read; /* tells the two apart */
    struct store *next;
};

/* The event's record of this kind; a new one is `size` zeroed bytes. NULL without memory. */
void *store_make(const struct sde_event *event, papi_sde_fptr_t read, size_t size);

/* NULL if the event is of another kind. */
void *store_of(const struct sde_event *event, papi_sde_fptr_t read);

/* Around a fork, with the library's lock. */
void store_lock_all(void);
void store_unlock_all(void);

#endif
