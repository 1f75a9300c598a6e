/* Brings in the threads that glibc itself starts for SIGEV_THREAD timers and message queues. */
#include "preload/next.h"
#include "runtime/core/thread.h"
#include "runtime/lifecycle/thread.h"
#include "runtime/sampler/tick_trigger.h"

#include <errno.h>
#include <mqueue.h>
#include <time.h>

NEXT_VERSIONED(timer_create, "GLIBC_2.2.5", "GLIBC_2.3.3");
NEXT(mq_notify);

typedef void notification(union sigval value);

/* The value is the program's, so each of its functions gets an entry point of its own. Those past
 * the last run unsampled, and the report shows their time as such. */
#define EACH_ENTRY(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11)

#define ENTRY_NAME(index) enter_##index,
#define ENTRY(index)                              \
    static void enter_##index(union sigval value) \
    {                                             \
        enter(index, value);                      \
    }

static void enter(int index, union sigval value);
EACH_ENTRY(ENTRY)
static notification *const entries[] = {EACH_ENTRY(ENTRY_NAME)};
static notification *_Atomic functions[sizeof entries / sizeof *entries];

static void enter(int index, union sigval value)
{
    struct thread *thread = is_recording() && !thread_current ? thread_take() : NULL;

    if (thread)
        thread_begin(thread);
    functions[index](value);
}

/* `event`, or `copy` filled in to go through an entry point. */
static struct sigevent *redirect(const struct sigevent *event, struct sigevent *copy)
{
    if (!event || event->sigev_notify != SIGEV_THREAD || !is_recording())
        return (struct sigevent *)event;
    *copy = *event;
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++) {
        notification *known = NULL;
        if (atomic_compare_exchange_strong(&functions[i], &known, event->sigev_notify_function) ||
            known == event->sigev_notify_function) {
            copy->sigev_notify_function = entries[i];
            break;
        }
    }
    return copy;
}

INTERPOSED int timer_create(clockid_t clock, struct sigevent *event, timer_t *timer)
{
    struct sigevent copy;
    int saved_errno = errno, result;

    while ((result = REAL(timer_create)(clock, redirect(event, &copy), timer)) != 0 &&
           errno == EAGAIN && tick_trigger_give_way())
        errno = saved_errno;
    return result;
}

INTERPOSED int mq_notify(mqd_t queue, const struct sigevent *event)
{
    struct sigevent copy;

    return REAL(mq_notify)(queue, redirect(event, &copy));
}
