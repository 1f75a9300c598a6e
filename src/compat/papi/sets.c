#include "compat/papi/sets.h"

#include "compat/papi/errors.h"
#include "compat/papi/events.h"
#include "compat/papi/locks.h"

#include <stdlib.h>
#include <string.h>

struct papi_set *_Atomic papi_sets[MOST_SETS];
static struct papi_set *spares;
static int handles_used; /* no handle at or above it has been given out */

int papi_set_check(const struct papi_set *set, unsigned demands)
{
    if (!set)
        return papi_fail(PAPI_ENOEVST);
    if (demands & SET_TIED && set->component == COMPONENT_NONE)
        return papi_fail(PAPI_ENOCMP);
    if (demands & SET_STOPPED && counter_set_is_running(set->counters))
        return papi_fail(PAPI_EISRUN);
    return PAPI_OK;
}

int papi_set_place(const struct papi_set *set, int code)
{
    for (int i = 0; i < papi_set_size(set); i++)
        if (set->members[i].code == code)
            return i;
    return -1;
}

int papi_set_armed_count(const struct papi_set *set)
{
    int count = 0;

    for (int i = 0; i < papi_set_size(set); i++)
        count += set->members[i].is_armed;
    return count;
}

int papi_set_domain(struct papi_set *set, int domain)
{
    struct counter_problem problem;
    unsigned modes = (domain & PAPI_DOM_USER ? COUNTER_USER_MODE : 0) |
                     (domain & PAPI_DOM_KERNEL ? COUNTER_KERNEL_MODE : 0);

    if (counter_set_domains(set->counters, modes, &problem))
        return papi_fail_with("the domain", &problem);
    set->domain = domain;
    return PAPI_OK;
}

/* Gives the lowest free handle, or PAPI_NULL. */
static int publish(struct counter_set *counters)
{
    int handle = 0;
    struct papi_set *set = NULL;

    papi_tables_lock();
    while (papi_set(handle))
        handle++;
    if (handle < MOST_SETS)
        set = spares ? spares : calloc(1, sizeof *set);
    if (set) {
        spares = set->next_spare;
        set->counters = counters;
        set->handle = handle;
        set->component = COMPONENT_NONE;
        set->is_multiplexed = false;
        papi_sets[handle] = set;
        handles_used += handle == handles_used;
    }
    papi_tables_unlock();
    return set ? handle : PAPI_NULL;
}

static void destroy(struct papi_set *set)
{
    set->runner = NULL;
    counter_set_destroy(set->counters);
    papi_tables_lock();
    papi_sets[set->handle] = NULL;
    set->next_spare = spares;
    spares = set;
    papi_tables_unlock();
}

void papi_sets_destroy(void)
{
    for (int handle = 0; handle < handles_used; handle++)
        if (papi_set(handle))
            destroy(papi_set(handle));
}

int PAPI_create_eventset(int *handle)
{
    int error = PAPI_register_thread();

    if (error)
        return error;
    if (!handle || *handle != PAPI_NULL)
        return papi_fail_because(PAPI_EINVAL, "the handle of a new set must hold PAPI_NULL");
    struct counter_set *counters = counter_set_create();

    if (counters)
        *handle = publish(counters);
    if (*handle != PAPI_NULL)
        return PAPI_OK;
    counter_set_destroy(counters);
    return papi_fail(PAPI_ENOMEM);
}

int PAPI_destroy_eventset(int *handle)
{
    if (!handle)
        return papi_fail(PAPI_EINVAL);
    struct papi_set *set = papi_set(*handle);
    int error = papi_set_check(set, SET_STOPPED);

    if (error)
        return error;
    if (papi_set_size(set))
        return papi_fail_because(PAPI_EINVAL, "call PAPI_cleanup_eventset first");
    destroy(set);
    *handle = PAPI_NULL;
    return PAPI_OK;
}

int PAPI_assign_eventset_component(int handle, int component)
{
    struct papi_set *set = papi_set(handle);

    if (!set)
        return papi_fail(PAPI_ENOEVST);
    if (!papi_is_component(component))
        return papi_fail(PAPI_ENOCMP);
    if (set->component != COMPONENT_NONE)
        return papi_fail_because(PAPI_EINVAL, "the set has a component already");
    int error = papi_set_domain(set, papi_component(component)->default_domain);

    if (!error)
        set->component = component;
    return error;
}

static int add(struct papi_set *set, int code, const struct counter_event *event)
{
    struct counter_problem problem;

    if (set->component != papi_component_of(event))
        return papi_fail_because(PAPI_EINVAL, "a set holds events of one component");
    if (counter_set_add(set->counters, event, &problem))
        return papi_fail_with(papi_event(code)->name, &problem);
    set->members[papi_set_size(set) - 1] = (struct papi_member){.code = code};
    return PAPI_OK;
}

int PAPI_add_event(int handle, int code)
{
    struct papi_set *set = papi_set(handle);
    struct counter_event event;
    int error = papi_set_check(set, SET_STOPPED);

    if (error || (error = papi_event_open(code, &event)))
        return error;
    if (set->component != COMPONENT_NONE)
        return add(set, code, &event);
    error = PAPI_assign_eventset_component(handle, papi_component_of(&event));
    if (error || (error = add(set, code, &event)))
        set->component = COMPONENT_NONE;
    return error;
}

static int remove_at(struct papi_set *set, int place)
{
    if (counter_set_remove(set->counters, (size_t)place))
        return papi_fail_because(PAPI_ESYS, "the other events of the set would not open again");
    memmove(&set->members[place], &set->members[place + 1],
            (size_t)(papi_set_size(set) - place) * sizeof *set->members);
    return PAPI_OK;
}

int PAPI_remove_event(int handle, int code)
{
    struct papi_set *set = papi_set(handle);
    int error = papi_set_check(set, SET_STOPPED);

    if (error)
        return error;
    int place = papi_set_place(set, code);

    return place < 0 ? papi_fail_because(PAPI_EINVAL, "the event is not in the set")
                     : remove_at(set, place);
}

int PAPI_cleanup_eventset(int handle)
{
    struct papi_set *set = papi_set(handle);
    int error = papi_set_check(set, SET_STOPPED);

    if (error)
        return error;
    /* A new set of the core, as taking events out one by one would open the others again. */
    struct counter_set *empty = counter_set_create();

    if (!empty)
        return papi_fail(PAPI_ENOMEM);
    set->runner = NULL;
    counter_set_destroy(set->counters);
    set->counters = empty;
    set->component = COMPONENT_NONE;
    set->is_multiplexed = false;
    return PAPI_OK;
}

static int change_by_name(int (*change)(int, int), int handle, const char *name)
{
    int code = 0, error = PAPI_event_name_to_code(name, &code);

    return error ? error : change(handle, code);
}

static int change_each(int (*change)(int, int), int handle, const int *codes, int count)
{
    if (!codes || count <= 0)
        return papi_fail(PAPI_EINVAL);
    for (int i = 0; i < count; i++) {
        int error = change(handle, codes[i]);

        if (error)
            return i ? i : error;
    }
    return PAPI_OK;
}

int PAPI_add_named_event(int handle, const char *name)
{
    return change_by_name(PAPI_add_event, handle, name);
}

int PAPI_remove_named_event(int handle, const char *name)
{
    return change_by_name(PAPI_remove_event, handle, name);
}

int PAPI_add_events(int handle, int *codes, int count)
{
    return change_each(PAPI_add_event, handle, codes, count);
}

int PAPI_remove_events(int handle, int *codes, int count)
{
    return change_each(PAPI_remove_event, handle, codes, count);
}

int PAPI_num_events(int handle)
{
    const struct papi_set *set = papi_set(handle);

    return set ? papi_set_size(set) : papi_fail(PAPI_ENOEVST);
}

int PAPI_list_events(int handle, int *codes, int *count)
{
    const struct papi_set *set = papi_set(handle);

    if (!count || *count < 0 || (!codes && *count))
        return papi_fail(PAPI_EINVAL);
    if (!set)
        return papi_fail(PAPI_ENOEVST);
    int size = papi_set_size(set);

    for (int i = 0; i < *count && i < size; i++)
        codes[i] = set->members[i].code;
    if (*count == 0 || *count > size)
        *count = size;
    return PAPI_OK;
}

int PAPI_state(int handle, int *state)
{
    const struct papi_set *set = papi_set(handle);

    if (!state)
        return papi_fail(PAPI_EINVAL);
    if (!set)
        return papi_fail(PAPI_ENOEVST);
    *state = (counter_set_is_running(set->counters) ? PAPI_RUNNING : PAPI_STOPPED) |
             (papi_set_armed_count(set) ? PAPI_OVERFLOWING : 0) |
             (set->is_multiplexed ? PAPI_MULTIPLEXING : 0);
    return PAPI_OK;
}

int PAPI_get_eventset_component(int handle)
{
    const struct papi_set *set = papi_set(handle);
    int error = papi_set_check(set, SET_TIED);

    return error ? error : set->component;
}
