/* Waits for other threads, but for locks. */
#include "preload/timed.h"
#include "runtime/waits/holders.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <threads.h>

typedef const struct timespec *deadline;

/* Whether the wait gave up the mutex and took it again. A refused one leaves the holder as it was.
 */
#define HAS_RETAKEN(mutex, result)                                  \
    ((result) == 0 || _Generic((mutex), mtx_t *                     \
                               : (result) == thrd_timedout, default \
                               : (result) == ETIMEDOUT || (result) == EOWNERDEAD))

#define CONDITION_BODY(label, name, arguments)                            \
    {                                                                     \
        TIMED(label, WAIT_CONDITION, condition, REAL(name) arguments, 0); \
        if (HAS_RETAKEN(mutex, result))                                   \
            holder_note(mutex, OWN_FRAME);                                \
        return result;                                                    \
    }
#define WRAP_CONDITION(name, parameters, arguments) \
    NEXT(name);                                     \
    INTERPOSED int name parameters CONDITION_BODY(#name, name, arguments)

/* glibc has two layouts of a condition variable, so each version of the call has its stand-in. */
#define OLD "GLIBC_2.2.5"
#define NEW "GLIBC_2.3.2"
#define WRAP_VERSION(name, alias, binding, wanted, parameters, arguments) \
    INTERPOSED int alias parameters;                                      \
    NEXT_AS(alias, #name, wanted);                                        \
    __asm__(".symver " #alias ", " #name binding wanted);                 \
    INTERPOSED int alias parameters CONDITION_BODY(#name, alias, arguments)
#define WRAP_BOTH_VERSIONS(name, ...)                           \
    WRAP_VERSION(name, sonde_old_##name, "@", OLD, __VA_ARGS__) \
    WRAP_VERSION(name, sonde_new_##name, "@@", NEW, __VA_ARGS__)

/* glibc keeps the value in the low half of the first word. A try is no cancellation point. */
static bool is_empty(const sem_t *semaphore)
{
    return (uint32_t)__atomic_load_n(&semaphore->__align, __ATOMIC_RELAXED) == 0;
}

// clang-format off
WRAP_BOTH_VERSIONS(pthread_cond_wait, (pthread_cond_t *condition, pthread_mutex_t *mutex),
                   (condition, mutex))
WRAP_BOTH_VERSIONS(pthread_cond_timedwait,
                   (pthread_cond_t *condition, pthread_mutex_t *mutex, deadline end),
                   (condition, mutex, end))
WRAP_CONDITION(pthread_cond_clockwait,
               (pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock, deadline end),
               (condition, mutex, clock, end))
WRAP_CONDITION(cnd_wait, (cnd_t *condition, mtx_t *mutex), (condition, mutex))
WRAP_CONDITION(cnd_timedwait, (cnd_t *condition, mtx_t *mutex, deadline end),
               (condition, mutex, end))

WRAP(int, pthread_barrier_wait, WAIT_BARRIER, barrier, (pthread_barrier_t *barrier), (barrier))

WRAP_IF(is_empty(semaphore), int, sem_wait, WAIT_SEMAPHORE, semaphore, (sem_t *semaphore),
        (semaphore))
WRAP_IF(is_empty(semaphore), int, sem_timedwait, WAIT_SEMAPHORE, semaphore,
        (sem_t *semaphore, deadline end), (semaphore, end))
WRAP_IF(is_empty(semaphore), int, sem_clockwait, WAIT_SEMAPHORE, semaphore,
        (sem_t *semaphore, clockid_t clock, deadline end), (semaphore, clock, end))

WRAP(int, pthread_join, WAIT_JOIN, 0, (pthread_t thread, void **value), (thread, value))
WRAP(int, pthread_timedjoin_np, WAIT_JOIN, 0, (pthread_t thread, void **value, deadline end),
     (thread, value, end))
WRAP(int, pthread_clockjoin_np, WAIT_JOIN, 0,
     (pthread_t thread, void **value, clockid_t clock, deadline end), (thread, value, clock, end))
WRAP(int, thrd_join, WAIT_JOIN, 0, (thrd_t thread, int *value), (thread, value))
// clang-format on
