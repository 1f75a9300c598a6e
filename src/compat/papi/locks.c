#include "compat/papi/locks.h"

#include "compat/papi/errors.h"

#include <pthread.h>

static pthread_mutex_t tables = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t users[PAPI_NUM_LOCK] = {PTHREAD_MUTEX_INITIALIZER,
                                               PTHREAD_MUTEX_INITIALIZER};

void papi_tables_lock(void)
{
    pthread_mutex_lock(&tables);
}

void papi_tables_unlock(void)
{
    pthread_mutex_unlock(&tables);
}

__attribute__((constructor)) static void guard_forks(void)
{
    pthread_atfork(papi_tables_lock, papi_tables_unlock, papi_tables_unlock);
}

int PAPI_lock(int lock)
{
    if (lock < 0 || lock >= PAPI_NUM_LOCK)
        return papi_fail(PAPI_EINVAL);
    pthread_mutex_lock(&users[lock]);
    return PAPI_OK;
}

int PAPI_unlock(int lock)
{
    if (lock < 0 || lock >= PAPI_NUM_LOCK)
        return papi_fail(PAPI_EINVAL);
    pthread_mutex_unlock(&users[lock]);
    return PAPI_OK;
}
