#include "compat/sde/library.h"

#include "compat/sde/store.h"

#include <pthread.h>
#include <stdatomic.h>

/* Never freed: a handle stays harmless after shutdown. */
struct library {
    _Atomic bool is_disabled;
    const void *_Atomic origin; /* code that last opened it */
    struct library *next;
    char name[];
};

static struct library *libraries;
static _Atomic bool are_all_disabled;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void library_lock(void)
{
    pthread_mutex_lock(&lock);
}

void library_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static void before_fork(void)
{
    library_lock();
    store_lock_all();
}

static void after_fork(void)
{
    store_unlock_all();
    library_unlock();
}

__attribute__((constructor)) static void follow_forks(void)
{
    pthread_atfork(before_fork, after_fork, after_fork);
}

bool library_is_on(const void *library)
{
    return library && !((const struct library *)library)->is_disabled && !are_all_disabled;
}

int library_event(const void *library, const char *name, const char *suffix,
                  struct sde_event **event)
{
    char *full;

    if (!name || !*name)
        return SDE_EINVAL;
    if (asprintf(&full, "%s::%s%s", ((const struct library *)library)->name, name, suffix) < 0)
        return SDE_ENOMEM;
    *event = sde_intern(full);
    free(full);
    return *event ? SDE_OK : SDE_ENOMEM;
}

void library_publish(const void *library, struct sde_event *event, struct sde_definition definition)
{
    definition.publisher = library;
    if (!definition.origin)
        definition.origin = ((const struct library *)library)->origin;
    sde_publish(event, &definition);
}

papi_handle_t library_open(const char *name, const void *caller)
{
    if (!name || !*name)
        return NULL;
    size_t size = strlen(name) + 1;

    library_lock();
    struct library *library = libraries;
    while (library && strcmp(library->name, name) != 0)
        library = library->next;
    if (!library && (library = calloc(1, sizeof *library + size))) {
        memcpy(library->name, name, size);
        library->next = libraries;
        libraries = library;
    }
    if (library)
        library->origin = caller;
    library_unlock();
    return library;
}

papi_handle_t papi_sde_init(const char *library)
{
    return library_open(library, __builtin_return_address(0));
}

/* Even a disabled library's: it is about to free its variables. */
int papi_sde_shutdown(papi_handle_t library)
{
    if (library)
        sde_withdraw_all(library);
    return SDE_OK;
}

static int set_disabled(struct library *library, bool is_disabled)
{
    *(library ? &library->is_disabled : &are_all_disabled) = is_disabled;
    return SDE_OK;
}

int papi_sde_enable(papi_handle_t library)
{
    return set_disabled(library, false);
}

int papi_sde_disable(papi_handle_t library)
{
    return set_disabled(library, true);
}
