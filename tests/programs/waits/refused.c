/* A right profile shows `want` waiting for a mutex that `take` holds. */
#include "cases.h"

static pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;

NAMED void take(void)
{
    CHECK(pthread_mutex_lock(&mutex) == 0);
}

NAMED void *want(void *unused)
{
    CHECK(pthread_cond_wait(&condition, &mutex) == EPERM);
    CHECK(pthread_mutex_lock(&mutex) == 0 && pthread_mutex_unlock(&mutex) == 0);
    return unused;
}

static void refused_waits(void)
{
    enum { HAS_WAITERS = 2 }; /* glibc's value of the lock's word */

    take();
    CHECK(pthread_cond_timedwait(&condition, &mutex, &(struct timespec){0, -1}) == EINVAL);
    pthread_t thread = start(want, NULL);
    while (__atomic_load_n(&mutex.__data.__lock, __ATOMIC_RELAXED) != HAS_WAITERS)
        usleep(1000);
    CHECK(pthread_mutex_unlock(&mutex) == 0 && pthread_join(thread, NULL) == 0);
}

MAIN(CASE(refused_waits))
