/* Starting, reading and stopping. So that as little as possible of this file is counted, its work
 * comes before the core's start or reset, and after the core's stop or read. */
#include "common/base/exact_errors.h"
#include "compat/papi/errors.h"
#include "compat/papi/events.h"
#include "compat/papi/sets.h"
#include "compat/papi/threads.h"

#include <errno.h>
#include <string.h>

_Static_assert(sizeof(long long) == sizeof(int64_t), "the core writes into the program's array");

/* The last set of each component that the thread started. Its address is the thread's `runner`. */
static _Thread_local struct papi_set *started[COMPONENT_COUNT];

bool papi_thread_is_counting(int component)
{
    const struct papi_set *set = started[component];

    return set && set->runner == started && set->component == component &&
           counter_set_is_running(set->counters);
}

static inline bool is_tied(const struct papi_set *set)
{
    return set && set->component != COMPONENT_NONE;
}

/* For a call that needs a tied set and an array, and lacks one. */
__attribute__((cold)) static int fail_arguments(const struct papi_set *set)
{
    return is_tied(set) ? papi_fail(PAPI_EINVAL) : papi_set_check(set, SET_TIED);
}

__attribute__((cold)) int papi_fail_counting(int error)
{
    if (exact_error_cause(-error))
        return papi_fail_because(PAPI_ECLOST, exact_error_cause(-error));
    switch (error) {
    case -EBADF:
        return papi_fail_because(PAPI_ECLOST, "the program has closed a descriptor of the set");
    case -ESRCH:
        return papi_fail_because(PAPI_ECLOST, "the thread that started the set is gone");
    case -ESTALE:
        return papi_fail_because(PAPI_ECLOST, "the set ran in the parent process; start it again");
    case -ENODATA:
        return papi_fail_because(PAPI_ECNFLCT, "the kernel never gave an event a counter");
    case -ENOMEM:
        return papi_fail(PAPI_ENOMEM);
    case -EINVAL:
    case -EPERM:
        return papi_fail(PAPI_EINVAL);
    default:
        errno = -error;
        return papi_fail_because(PAPI_ESYS, strerror(-error));
    }
}

static inline int result_of(int error)
{
    return error ? papi_fail_counting(error) : PAPI_OK;
}

int PAPI_start(int handle)
{
    struct papi_set *set = papi_set(handle);
    struct counter_problem problem;
    int error = papi_set_check(set, SET_TIED | SET_STOPPED);

    if (error || (error = papi_thread_enter()))
        return error;
    if (papi_thread_is_counting(set->component))
        return papi_fail_because(PAPI_EISRUN, "a thread runs one set of each component at a time");
    if (!papi_set_size(set))
        return papi_fail_because(PAPI_EINVAL, "the set has no events");
    started[set->component] = set;
    set->runner = started;
    return counter_set_start(set->counters, &problem) ? papi_fail_with("the set", &problem)
                                                      : PAPI_OK;
}

int PAPI_stop(int handle, long long *values)
{
    struct papi_set *set = papi_set(handle);

    if (!is_tied(set))
        return fail_arguments(set);
    int error = counter_set_stop(set->counters, (int64_t *)values);

    set->runner = NULL;
    return error == -EINVAL ? papi_fail(PAPI_ENOTRUN) : result_of(error);
}

int PAPI_read(int handle, long long *values)
{
    const struct papi_set *set = papi_set(handle);

    if (!is_tied(set) || !values)
        return fail_arguments(set);
    return result_of(counter_set_read(set->counters, (int64_t *)values));
}

int PAPI_read_ts(int handle, long long *values, long long *cycles)
{
    if (!cycles)
        return papi_fail(PAPI_EINVAL);
    int error = PAPI_read(handle, values);

    if (!error)
        *cycles = PAPI_get_real_cyc();
    return error;
}

int PAPI_reset(int handle)
{
    const struct papi_set *set = papi_set(handle);

    return is_tied(set) ? result_of(counter_set_reset(set->counters)) : fail_arguments(set);
}

int PAPI_write(int handle, long long *values)
{
    const struct papi_set *set = papi_set(handle);

    if (!is_tied(set) || !values)
        return fail_arguments(set);
    return result_of(counter_set_write(set->counters, (const int64_t *)values));
}

static long long sum_of(enum counter_value kind, long long total, int64_t more)
{
    union {
        long long bits;
        double real;
    } sum = {total}, term = {more};

    if (kind == COUNTER_POINTER)
        return more;
    if (kind == COUNTER_INTEGER)
        __builtin_add_overflow(total, more, &sum.bits); /* it wraps */
    else
        sum.real += term.real;
    return sum.bits;
}

int PAPI_accum(int handle, long long *values)
{
    const struct papi_set *set = papi_set(handle);
    int64_t more[COUNTER_SET_MOST];

    if (!is_tied(set) || !values)
        return fail_arguments(set);
    int error = counter_set_read(set->counters, more);

    if (error)
        return papi_fail_counting(error);
    for (size_t i = 0; i < counter_set_size(set->counters); i++)
        values[i] = sum_of(counter_set_event(set->counters, i)->value, values[i], more[i]);
    return result_of(counter_set_reset(set->counters));
}
