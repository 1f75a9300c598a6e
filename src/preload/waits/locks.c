/* Mutexes and read-write locks. One that is free costs only a note of who took it. */
#include "preload/timed.h"
#include "runtime/core/clock.h"
#include "runtime/core/thread.h"
#include "runtime/waits/holders.h"

#include <errno.h>
#include <pthread.h>
#include <sys/single_threaded.h>
#include <threads.h>

NEXT(pthread_mutex_trylock);
NEXT(pthread_rwlock_tryrdlock);
NEXT(pthread_rwlock_trywrlock);
NEXT(mtx_trylock);

/* Of glibc's words: a mutex's `__kind` and a read-write lock's `__readers`. */
enum { MUTEX_ROBUST_OR_PRIORITY = 16 | 32 | 64, MUTEX_SHARED = 128 };
enum { RWLOCK_WRITE_PHASE = 1, RWLOCK_WRITER = 2 };

/* Whether a try may stand for the program's own call. A sanitizer would see the
 * difference, so then the lock's word is looked at, which misses a lock taken at that instant. */
static bool may_try;

__attribute__((constructor(102))) static void choose_method(void)
{
    may_try = is_recording() && REAL_IS_LIBCS(pthread_mutex_trylock);
}

#define PEEK(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)

static inline bool is_held(const pthread_mutex_t *mutex)
{
    return PEEK(mutex->__data.__lock) != 0;
}

/* With one thread, glibc's lock needs no atomic instruction, but its try does. A try also leaves
 * an unrecoverable robust mutex locked. */
static inline bool is_worth_trying(const pthread_mutex_t *mutex)
{
    return may_try && !__libc_single_threaded &&
           !(PEEK(mutex->__data.__kind) & MUTEX_ROBUST_OR_PRIORITY);
}

/* The holder of a recursive mutex is the outermost taker. */
__attribute__((always_inline)) static inline int
took_mutex(const pthread_mutex_t *mutex, const struct linked_frame *own, int error)
{
    if ((error == 0 || error == EOWNERDEAD) && mutex->__data.__count <= 1)
        holder_note(mutex, own);
    return error;
}

static inline int took_rwlock(const pthread_rwlock_t *lock, const struct linked_frame *own,
                              int error)
{
    if (error == 0)
        holder_note(lock, own);
    return error;
}

static bool is_in_this_process(int tid)
{
    return tid > 0 && is_recording() && clock_read(thread_clock(tid, CPU_CLOCK_EXACT)) != 0;
}

static uintptr_t mutex_holder(const pthread_mutex_t *mutex)
{
    return PEEK(mutex->__data.__kind) & MUTEX_SHARED &&
                   !is_in_this_process(PEEK(mutex->__data.__owner))
               ? 0
               : holder_of(mutex);
}

static uintptr_t rwlock_holder(const pthread_rwlock_t *lock)
{
    return lock->__data.__shared && !is_in_this_process(PEEK(lock->__data.__cur_writer))
               ? 0
               : holder_of(lock);
}

/* For a waiter that has just got the lock. The taker before it may have been another process. */
static uintptr_t mutex_late_holder(const pthread_mutex_t *mutex)
{
    return PEEK(mutex->__data.__kind) & MUTEX_SHARED ? 0 : holder_of(mutex);
}

static uintptr_t rwlock_late_holder(const pthread_rwlock_t *lock)
{
    return lock->__data.__shared ? 0 : holder_of(lock);
}

/* A recursive mutex that the caller holds is taken at once. */
__attribute__((always_inline)) static inline bool must_wait_for(const pthread_mutex_t *mutex)
{
    enum { TYPE_BITS = 3 };

    return is_held(mutex) &&
           !((PEEK(mutex->__data.__kind) & TYPE_BITS) == PTHREAD_MUTEX_RECURSIVE &&
             recorded_thread() && PEEK(mutex->__data.__owner) == thread_current->tid);
}

static inline bool has_writer(const pthread_rwlock_t *lock)
{
    return PEEK(lock->__data.__readers) & RWLOCK_WRITER;
}

static inline bool has_anyone(const pthread_rwlock_t *lock)
{
    return PEEK(lock->__data.__readers) & ~(unsigned)RWLOCK_WRITE_PHASE;
}

#define UNPACK(...) __VA_ARGS__

/* `lock` is of glibc's type `pthread_FAMILY_t`. It is tried first if `tries`. */
#define WRAP_LOCK(name, family, kind, tries, try_name, is_busy, parameters, arguments)  \
    NEXT(name);                                                                         \
    /* Apart, so that taking a free lock saves few registers. */                        \
    __attribute__((noinline)) static int wait_in_##name(const struct linked_frame *own, \
                                                        UNPACK parameters)              \
    {                                                                                   \
        pthread_##family##_t *lock = (pthread_##family##_t *)given;                     \
        struct wait_call call = WAIT_CALL(#name, kind, lock);                           \
                                                                                        \
        call.frame = own;                                                               \
        call.holder = family##_holder(lock);                                            \
        wait_begin_quickly(&call);                                                      \
        int error = REAL(name) arguments;                                               \
        call.holder = call.holder ? call.holder : family##_late_holder(lock);           \
        took_##family(lock, own, error);                                                \
        wait_end_quickly(&call, 0);                                                     \
        return error;                                                                   \
    }                                                                                   \
    INTERPOSED int name parameters                                                      \
    {                                                                                   \
        pthread_##family##_t *lock = (pthread_##family##_t *)given;                     \
                                                                                        \
        if (tries) {                                                                    \
            if (__builtin_expect(REAL(try_name)(lock) == 0, 1))                         \
                return took_##family(lock, OWN_FRAME, 0);                               \
        } else if (__builtin_expect(!is_busy(lock), 1)) {                               \
            return took_##family(lock, OWN_FRAME, REAL(name) arguments);                \
        }                                                                               \
        int error = wait_in_##name(OWN_FRAME, UNPACK arguments);                        \
        __asm__ volatile(""); /* no tail call: it reads this frame */                   \
        return error;                                                                   \
    }
#define WRAP_MUTEX(name, tries, ...) \
    WRAP_LOCK(name, mutex, WAIT_MUTEX, tries, pthread_mutex_trylock, must_wait_for, __VA_ARGS__)
#define WRAP_READER(name, tries, ...) \
    WRAP_LOCK(name, rwlock, WAIT_RWLOCK, tries, pthread_rwlock_tryrdlock, has_writer, __VA_ARGS__)
#define WRAP_WRITER(name, tries, ...) \
    WRAP_LOCK(name, rwlock, WAIT_RWLOCK, tries, pthread_rwlock_trywrlock, has_anyone, __VA_ARGS__)

typedef const struct timespec *deadline;

/* Calls with a deadline are not tried, since they check it first. */
// clang-format off
WRAP_MUTEX(pthread_mutex_lock, is_worth_trying(lock), (pthread_mutex_t *given), (given))
WRAP_MUTEX(pthread_mutex_timedlock, false, (pthread_mutex_t *given, deadline end), (given, end))
WRAP_MUTEX(pthread_mutex_clocklock, false,
           (pthread_mutex_t *given, clockid_t clock, deadline end), (given, clock, end))
WRAP_MUTEX(mtx_lock, is_worth_trying(lock), (mtx_t *given), (given))
WRAP_MUTEX(mtx_timedlock, false, (mtx_t *given, deadline end), (given, end))
WRAP_READER(pthread_rwlock_rdlock, may_try, (pthread_rwlock_t *given), (given))
WRAP_READER(pthread_rwlock_timedrdlock, false, (pthread_rwlock_t *given, deadline end),
            (given, end))
WRAP_READER(pthread_rwlock_clockrdlock, false,
            (pthread_rwlock_t *given, clockid_t clock, deadline end), (given, clock, end))
WRAP_WRITER(pthread_rwlock_wrlock, may_try, (pthread_rwlock_t *given), (given))
WRAP_WRITER(pthread_rwlock_timedwrlock, false, (pthread_rwlock_t *given, deadline end),
            (given, end))
WRAP_WRITER(pthread_rwlock_clockwrlock, false,
            (pthread_rwlock_t *given, clockid_t clock, deadline end), (given, clock, end))
// clang-format on

INTERPOSED int pthread_mutex_trylock(pthread_mutex_t *mutex)
{
    return took_mutex(mutex, OWN_FRAME, REAL(pthread_mutex_trylock)(mutex));
}

INTERPOSED int mtx_trylock(mtx_t *mutex)
{
    return took_mutex((pthread_mutex_t *)mutex, OWN_FRAME, REAL(mtx_trylock)(mutex));
}

INTERPOSED int pthread_rwlock_tryrdlock(pthread_rwlock_t *lock)
{
    return took_rwlock(lock, OWN_FRAME, REAL(pthread_rwlock_tryrdlock)(lock));
}

INTERPOSED int pthread_rwlock_trywrlock(pthread_rwlock_t *lock)
{
    return took_rwlock(lock, OWN_FRAME, REAL(pthread_rwlock_trywrlock)(lock));
}
