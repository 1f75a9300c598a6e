/* Listing events and describing them. */
#include "compat/papi/errors.h"
#include "compat/papi/events.h"

#include <stdio.h>
#include <string.h>

#define SET_TEXT(field, text) snprintf(field, sizeof(field), "%.*s", (int)sizeof(field) - 1, text)

struct listing {
    int component;
    unsigned number;
};

/* The number of each component's last whole listing. */
static atomic_uint last_listing[COMPONENT_COUNT];

static int mark_listed(const struct counter_event *event, const struct counter_problem *missing,
                       void *context)
{
    const struct listing *listing = context;

    if (missing || papi_component_of(event) != listing->component)
        return 0;
    int code = papi_native_code(event->name, event);

    if (code < 0)
        return code;
    papi_event(code)->listing = listing->number;
    return 0;
}

static int next_native(int *code, int modifier, int component)
{
    int next = modifier == PAPI_ENUM_FIRST ? PAPI_NATIVE_MASK : *code + 1;

    /* An event is listed with its unit masks, so it has none below it. */
    if (modifier != PAPI_ENUM_FIRST && modifier != PAPI_ENUM_EVENTS)
        return PAPI_ENOEVNT;
    if (modifier == PAPI_ENUM_FIRST || !last_listing[component]) {
        struct listing listing = {component, last_listing[component] + 1};

        if (counter_list(component == COMPONENT_CPU, mark_listed, &listing))
            return PAPI_ENOMEM;
        last_listing[component] = listing.number;
    }
    for (const struct papi_event *known; (known = papi_event(next)); next++)
        if (known->component == component && known->listing >= last_listing[component]) {
            *code = next;
            return PAPI_OK;
        }
    return PAPI_ENOEVNT;
}

static bool is_wanted(int code, int modifier)
{
    struct counter_event event;
    struct counter_problem problem;

    if (modifier == PAPI_PRESET_ENUM_AVAIL)
        return papi_event_find(code, &event, &problem) == 0;
    return modifier <= PAPI_ENUM_FIRST || papi_event(code)->groups & 1U << modifier;
}

static int next_preset(int *code, int modifier)
{
    if (modifier < PAPI_ENUM_EVENTS || modifier > PAPI_PRESET_ENUM_FP)
        return papi_fail(PAPI_EINVAL);
    for (int next = modifier == PAPI_ENUM_FIRST ? PAPI_PRESET_MASK : *code + 1; papi_event(next);
         next++)
        if (is_wanted(next, modifier)) {
            *code = next;
            return PAPI_OK;
        }
    return PAPI_ENOEVNT;
}

/* The end of a list is no failure to report. */
int PAPI_enum_cmp_event(int *code, int modifier, int component)
{
    if (!PAPI_is_initialized())
        return papi_fail(PAPI_ENOINIT);
    if (!papi_is_component(component) || papi_component(component)->disabled)
        return papi_fail(PAPI_ENOCMP);
    if (!code || !(IS_PRESET(*code) || IS_NATIVE(*code)))
        return papi_fail(PAPI_EINVAL);
    if (modifier != PAPI_ENUM_FIRST && !papi_event(*code))
        return PAPI_ENOEVNT;
    if (IS_NATIVE(*code))
        return next_native(code, modifier, component);
    return component == COMPONENT_CPU ? next_preset(code, modifier) : PAPI_ENOEVNT;
}

int PAPI_enum_event(int *code, int modifier)
{
    const struct papi_event *known = code && modifier != PAPI_ENUM_FIRST ? papi_event(*code) : NULL;

    return PAPI_enum_cmp_event(code, modifier, known ? known->component : COMPONENT_CPU);
}

static void describe(const struct counter_event *event, PAPI_event_info_t *info)
{
    static const int data_types[] = {[COUNTER_INTEGER] = PAPI_DATATYPE_INT64,
                                     [COUNTER_DOUBLE_BITS] = PAPI_DATATYPE_FP64,
                                     [COUNTER_POINTER] = PAPI_DATATYPE_BIT64};
    int native = papi_native_code(event->name, event);

    SET_TEXT(info->long_descr, event->meaning);
    SET_TEXT(info->units, event->unit);
    SET_TEXT(info->name[0], event->name);
    snprintf(info->note, sizeof info->note, "source: %s", counter_origin(event));
    info->count = 1;
    info->code[0] = native < 0 ? 0 : (unsigned)native;
    info->data_type = data_types[event->value];
    info->value_type = event->is_instant ? PAPI_VALUETYPE_ABSOLUTE : PAPI_VALUETYPE_RUNNING_SUM;
    info->timescope = event->is_instant ? PAPI_TIMESCOPE_POINT : PAPI_TIMESCOPE_SINCE_START;
}

int PAPI_get_event_info(int code, PAPI_event_info_t *info)
{
    const struct papi_event *known = papi_event(code);
    struct counter_event event;
    struct counter_problem problem;

    if (!info)
        return papi_fail(PAPI_EINVAL);
    if (!known)
        return papi_fail(IS_NATIVE(code) ? PAPI_ENOEVNT : PAPI_ENOTPRESET);
    memset(info, 0, sizeof *info);
    info->event_code = (unsigned)code;
    info->component_index = known->component;
    info->event_type = known->groups;
    SET_TEXT(info->symbol, known->name);
    SET_TEXT(info->derived, "NOT_DERIVED");
    if (known->meaning)
        SET_TEXT(info->long_descr, known->meaning);
    if (papi_event_find(code, &event, &problem) == 0)
        describe(&event, info);
    else
        counter_explain(known->name, &problem, info->note, sizeof info->note);
    SET_TEXT(info->short_descr, known->meaning ? known->meaning : info->long_descr);
    return PAPI_OK;
}
