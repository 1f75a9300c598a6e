#include "compat/papi/threads.h"

#include "compat/papi/errors.h"
#include "compat/papi/library.h"
#include "compat/papi/locks.h"
#include "compat/papi/sets.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

/* It outlives its thread, whose values the program may still collect, until another thread with
 * the same handle takes it over. */
struct thread {
    struct thread *next;
    pthread_t handle;
    unsigned long id;
    void *values[PAPI_NUM_TLS];
};

static struct thread *threads;
static unsigned long (*_Atomic identify_thread)(void);

/* Grows when all threads are forgotten. */
static atomic_uint era = 1;
static _Thread_local unsigned own_era;
static _Thread_local struct thread *own;

static bool is_registered(void)
{
    return own_era == era;
}

/* With the lock. Where the list holds the caller's handle, or else its end. */
static struct thread **own_link(void)
{
    struct thread **link = &threads;

    while (*link && !pthread_equal((*link)->handle, pthread_self()))
        link = &(*link)->next;
    return link;
}

int papi_thread_enter(void)
{
    if (is_registered())
        return PAPI_OK;
    unsigned long (*identify)(void) = identify_thread;
    unsigned long id = identify ? identify() : (unsigned long)gettid();

    papi_tables_lock();
    struct thread **link = own_link();
    own = *link ? *link : calloc(1, sizeof *own);
    if (own) {
        *own = (struct thread){.next = own->next, .handle = pthread_self(), .id = id};
        *link = own;
        own_era = era;
    }
    papi_tables_unlock();
    return own ? PAPI_OK : papi_fail(PAPI_ENOMEM);
}

void papi_threads_forget(void)
{
    papi_tables_lock();
    era++;
    identify_thread = NULL;
    while (threads) {
        struct thread *first = threads;

        threads = first->next;
        free(first);
    }
    papi_tables_unlock();
}

int PAPI_register_thread(void)
{
    return PAPI_is_initialized() ? papi_thread_enter() : papi_fail(PAPI_ENOINIT);
}

int PAPI_unregister_thread(void)
{
    if (!is_registered())
        return papi_fail(PAPI_EMISC);
    for (int component = 0; component < COMPONENT_COUNT; component++)
        if (papi_thread_is_counting(component))
            return papi_fail(PAPI_EISRUN);
    papi_tables_lock();
    *own_link() = own->next;
    papi_tables_unlock();
    free(own);
    own_era = 0;
    return PAPI_OK;
}

int PAPI_thread_init(unsigned long (*identify)(void))
{
    int error = PAPI_register_thread();

    if (error)
        return error;
    if (!identify)
        return papi_fail(PAPI_EINVAL);
    identify_thread = identify;
    own->id = identify();
    papi_mark_initialized(PAPI_THREAD_LEVEL_INITED);
    return PAPI_OK;
}

unsigned long PAPI_thread_id(void)
{
    unsigned long (*identify)(void) = identify_thread;

    return identify ? identify() : (unsigned long)papi_fail(PAPI_EMISC);
}

/* Either array may be NULL; with both NULL, it counts all threads. */
static int list_threads(unsigned long *ids, void **values, int tag, int *count)
{
    if (!count || ((ids || values) && *count <= 0))
        return papi_fail(PAPI_EINVAL);
    int most = ids || values ? *count : INT_MAX, found = 0;

    papi_tables_lock();
    for (struct thread *thread = threads; thread && found < most; thread = thread->next, found++) {
        if (ids)
            ids[found] = thread->id;
        if (values)
            values[found] = thread->values[tag];
    }
    papi_tables_unlock();
    *count = found;
    return PAPI_OK;
}

int PAPI_list_threads(unsigned long *ids, int *count)
{
    return list_threads(ids, NULL, 0, count);
}

int PAPI_get_thr_specific(int tag, void **value)
{
    int index = tag & ~PAPI_TLS_ALL_THREADS, error = PAPI_register_thread();

    if (error)
        return error;
    if (index < 0 || index >= PAPI_NUM_TLS || !value)
        return papi_fail(PAPI_EINVAL);
    if (tag & PAPI_TLS_ALL_THREADS) {
        PAPI_all_thr_spec_t *all = (PAPI_all_thr_spec_t *)value;

        return list_threads(all->id, all->data, index, &all->num);
    }
    *value = own->values[index];
    return PAPI_OK;
}

int PAPI_set_thr_specific(int tag, void *value)
{
    int error = PAPI_register_thread();

    if (error)
        return error;
    if (tag < 0 || tag >= PAPI_NUM_TLS)
        return papi_fail(PAPI_EINVAL);
    papi_tables_lock();
    own->values[tag] = value;
    papi_tables_unlock();
    return PAPI_OK;
}
