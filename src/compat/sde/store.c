#include "compat/sde/store.h"

static struct store *stores;

void *store_make(const struct sde_event *event, papi_sde_fptr_t read, size_t size)
{
    library_lock();
    struct store *store = stores;
    while (store && (store->event != event || store->read != read))
        store = store->next;
    if (!store && (store = calloc(1, size))) {
        *store = (struct store){PTHREAD_MUTEX_INITIALIZER, event, read, stores};
        stores = store;
    }
    library_unlock();
    return store;
}

void *store_of(const struct sde_event *event, papi_sde_fptr_t read)
{
    const struct sde_definition *definition = sde_definition(event);

    return definition->read == read ? definition->address : NULL;
}

void store_lock_all(void)
{
    for (struct store *store = stores; store; store = store->next)
        pthread_mutex_lock(&store->lock);
}

void store_unlock_all(void)
{
    for (struct store *store = stores; store; store = store->next)
        pthread_mutex_unlock(&store->lock);
}
