/* Overflow handlers. Bit N of an overflow vector stands for the Nth event of the set. */
#include "compat/papi/errors.h"
#include "compat/papi/sets.h"

#include <errno.h>

static void call_handler(void *context, uint64_t events, void *pc, void *ucontext)
{
    const struct papi_set *set = context;

    set->handler(set->handle, pc, (long long)events, ucontext);
}

int PAPI_overflow(int handle, int code, int threshold, int flags, PAPI_overflow_handler_t handler)
{
    struct papi_set *set = papi_set(handle);
    bool must_poll = flags & PAPI_OVERFLOW_FORCE_SW;
    int error = papi_set_check(set, SET_TIED | SET_STOPPED);

    if (error)
        return error;
    int place = papi_set_place(set, code), armed = papi_set_armed_count(set);

    if (place < 0)
        return papi_fail_because(PAPI_ENOEVNT, "the event is not in the set");
    struct papi_member *member = &set->members[place];

    if (threshold < 0 || (threshold ? !handler : !member->is_armed))
        return papi_fail(PAPI_EINVAL);
    if (threshold && armed > member->is_armed && must_poll != set->must_poll)
        return papi_fail_because(PAPI_ECNFLCT, "give PAPI_OVERFLOW_FORCE_SW to all events or none");
    error =
        counter_set_overflow(set->counters, (size_t)place, threshold, must_poll, call_handler, set);
    if (error == -EINVAL)
        return papi_fail_because(PAPI_EINVAL, "only an event that is an integer can overflow");
    if (error) {
        errno = -error;
        return papi_fail(PAPI_ESYS);
    }
    member->is_armed = threshold > 0;
    if (threshold) {
        set->handler = handler;
        set->must_poll = must_poll;
    }
    return PAPI_OK;
}

int PAPI_get_overflow_event_index(int handle, long long vector, int *places, int *count)
{
    const struct papi_set *set = papi_set(handle);
    int found = 0;

    if (!vector || !places || !count || *count < 1)
        return papi_fail(PAPI_EINVAL);
    if (!set)
        return papi_fail(PAPI_ENOEVST);
    if (!papi_set_size(set))
        return papi_fail(PAPI_EINVAL);
    for (int i = 0; i < papi_set_size(set) && found < *count; i++)
        if ((uint64_t)vector >> i & 1)
            places[found++] = i;
    *count = found;
    return PAPI_OK;
}
