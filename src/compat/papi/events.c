#include "compat/papi/events.h"

#include "compat/papi/errors.h"
#include "compat/papi/locks.h"
#include "runtime/counters/source.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PRESET_COUNT = PAPI_END & PAPI_PRESET_AND_MASK, MOST_NATIVES = 1 << 16 };

#define IN(group) PAPI_PRESET_BIT_##group
#define PRESET(word, bits, text) \
    [PAPI_##word &               \
        PAPI_PRESET_AND_MASK] = {.name = "PAPI_" #word, .meaning = (text), .groups = (bits)},
static struct papi_event presets[PRESET_COUNT] = {
#include "compat/papi/presets.def"
};

static struct papi_event *_Atomic natives[MOST_NATIVES];

struct papi_event *papi_event(int code)
{
    int index = code & PAPI_UE_AND_MASK;

    if (IS_PRESET(code))
        return index < PRESET_COUNT ? &presets[index] : NULL;
    return IS_NATIVE(code) && index < MOST_NATIVES ? natives[index] : NULL;
}

static struct papi_event *new_native(const char *name, const struct counter_event *event)
{
    struct papi_event *native = calloc(1, sizeof *native + strlen(name) + strlen(event->name) + 2);

    if (!native)
        return NULL;
    char *texts = (char *)(native + 1), *canonical = stpcpy(texts, name) + 1;

    stpcpy(canonical, event->name);
    native->name = texts;
    native->canonical = canonical;
    native->component = papi_component_of(event);
    return native;
}

int papi_native_code(const char *name, const struct counter_event *event)
{
    int index = 0;

    papi_tables_lock();
    while (index < MOST_NATIVES && natives[index] &&
           (strcmp(natives[index]->canonical, event->name) != 0 ||
            !counter_names_match(natives[index]->name, name)))
        index++;
    if (index < MOST_NATIVES && !natives[index])
        natives[index] = new_native(name, event);
    papi_tables_unlock();
    return papi_event(PAPI_NATIVE_MASK | index) ? PAPI_NATIVE_MASK | index : papi_fail(PAPI_ENOMEM);
}

static int error_of(const struct counter_problem *problem)
{
    switch (problem->cause) {
    case COUNTER_REFUSED:
        return PAPI_EPERM;
    case COUNTER_NO_RESOURCE:
        return problem->error == -ENOMEM ? PAPI_ENOMEM : PAPI_ESYS;
    case COUNTER_CONFLICT:
        return PAPI_ECNFLCT;
    case COUNTER_MISUSE:
        return problem->error == -E2BIG ? PAPI_ECOUNT : PAPI_EINVAL;
    default:
        return PAPI_ENOEVNT;
    }
}

static int fail_as(int error, const char *name, const struct counter_problem *problem)
{
    char text[PAPI_HUGE_STR_LEN];

    counter_explain(name, problem, text, sizeof text);
    if (error == PAPI_ESYS)
        errno = -problem->error; /* as PAPI promises */
    return papi_fail_because(error, text);
}

int papi_fail_with(const char *name, const struct counter_problem *problem)
{
    return fail_as(error_of(problem), name, problem);
}

/* A name may start with its component's. */
static int find_native(const char *name, struct counter_event *event,
                       struct counter_problem *problem)
{
    static const char prefix[] = "perf_event:::";

    if (strncasecmp(name, prefix, strlen(prefix)) == 0)
        name += strlen(prefix);
    return counter_find(name, event, problem);
}

int papi_event_find(int code, struct counter_event *event, struct counter_problem *problem)
{
    const struct papi_event *known = papi_event(code);

    if (!IS_PRESET(code))
        return find_native(known->name, event, problem);
    if (counter_find(known->name, event, NULL) == 0)
        return 0;
    /* The core has not heard of every preset, and would take it for a misspelling. */
    if (!event->preset)
        return counter_fail(problem, COUNTER_NOT_SUPPORTED, -EOPNOTSUPP,
                            "no source counts this preset",
                            "`sonde events` lists what counts here");
    return counter_find(known->name, event, problem);
}

int papi_event_open(int code, struct counter_event *event)
{
    const struct papi_event *known = papi_event(code);
    struct counter_problem problem;

    if (!PAPI_is_initialized())
        return papi_fail(PAPI_ENOINIT);
    if (!known)
        return papi_fail(IS_PRESET(code) || IS_NATIVE(code) ? PAPI_ENOEVNT : PAPI_EINVAL);
    if (papi_component(known->component)->disabled)
        return papi_fail_because(PAPI_ENOEVNT, "the program has disabled its component");
    if (papi_event_find(code, event, &problem) == 0)
        return PAPI_OK;
    /* Programs expect one answer for a preset that the machine does not give them. */
    if (IS_PRESET(code) && problem.cause == COUNTER_REFUSED)
        return fail_as(PAPI_ENOEVNT, known->name, &problem);
    return papi_fail_with(known->name, &problem);
}

int PAPI_event_name_to_code(const char *name, int *code)
{
    struct counter_event event;
    struct counter_problem problem;

    if (!name || !code)
        return papi_fail(PAPI_EINVAL);
    if (!PAPI_is_initialized())
        return papi_fail(PAPI_ENOINIT);
    for (int i = 0; i < PRESET_COUNT; i++)
        if (counter_names_match(name, presets[i].name)) {
            *code = PAPI_PRESET_MASK | i;
            return PAPI_OK;
        }
    if (find_native(name, &event, &problem) &&
        (problem.cause == COUNTER_UNKNOWN_NAME || problem.cause == COUNTER_MISUSE))
        return fail_as(PAPI_ENOEVNT, name, &problem);
    int found = papi_native_code(name, &event);

    if (found < 0)
        return found;
    *code = found;
    return PAPI_OK;
}

int PAPI_event_code_to_name(int code, char *name)
{
    const struct papi_event *known = papi_event(code);

    if (!name)
        return papi_fail(PAPI_EINVAL);
    if (!known)
        return papi_fail(PAPI_ENOEVNT);
    *(char *)mempcpy(name, known->name, strnlen(known->name, PAPI_MAX_STR_LEN - 1)) = '\0';
    return PAPI_OK;
}

int PAPI_get_event_component(int code)
{
    const struct papi_event *known = papi_event(code);

    return known ? known->component : papi_fail(PAPI_ENOEVNT);
}

int PAPI_query_event(int code)
{
    struct counter_event event;

    return papi_event_open(code, &event);
}

int PAPI_query_named_event(const char *name)
{
    int code = 0, error = PAPI_event_name_to_code(name, &code);

    return error ? error : PAPI_query_event(code);
}
