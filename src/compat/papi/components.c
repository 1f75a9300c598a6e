#include "compat/papi/components.h"

#include "compat/papi/errors.h"

#include <stdio.h>
#include <string.h>

#define COMPONENT(index, word, text)                                                          \
    .name = word, .short_name = word, .description = text, .version = "sonde " SONDE_VERSION, \
    .initialized = 1, .CmpIdx = index, .num_cntrs = COUNTER_SET_MOST,                         \
    .num_mpx_cntrs = COUNTER_SET_MOST, .default_domain = PAPI_DOM_USER,                       \
    .available_domains = PAPI_DOM_ALL, .default_granularity = PAPI_GRN_THR,                   \
    .available_granularities = PAPI_GRN_THR, .hardware_intr = 1

static PAPI_component_info_t components[COMPONENT_COUNT] = {
    {COMPONENT(COMPONENT_CPU, "perf_event", "Events of the processor and the kernel"),
     .pmu_names = {"perf"}, .kernel_multiplex = 1},
    {COMPONENT(COMPONENT_SDE, "sde", "Events that the program and its libraries define")},
};

PAPI_component_info_t *papi_component(int component)
{
    return &components[component];
}

void papi_components_reset(void)
{
    for (int i = 0; i < COMPONENT_COUNT; i++)
        components[i].default_domain = PAPI_DOM_USER;
}

static int count_natives(int component)
{
    int code = PAPI_NATIVE_MASK, count = 0;

    while (PAPI_enum_cmp_event(&code, count ? PAPI_ENUM_EVENTS : PAPI_ENUM_FIRST, component) ==
           PAPI_OK)
        count++;
    return count;
}

static int count_presets(void)
{
    int code = PAPI_PRESET_MASK;
    PAPI_event_info_t first;
    int count = PAPI_get_event_info(code, &first) == PAPI_OK && first.count;

    while (PAPI_enum_event(&code, PAPI_PRESET_ENUM_AVAIL) == PAPI_OK)
        count++;
    return count;
}

const PAPI_component_info_t *PAPI_get_component_info(int component)
{
    if (!papi_is_component(component))
        return NULL;
    PAPI_component_info_t *info = &components[component];

    if (!PAPI_is_initialized() || info->disabled)
        return info;
    /* Only the program's events come and go. */
    if (component == COMPONENT_CPU && !info->num_native_events)
        info->num_preset_events = count_presets();
    if (component == COMPONENT_SDE || !info->num_native_events)
        info->num_native_events = count_natives(component);
    return info;
}

int PAPI_num_components(void)
{
    return COMPONENT_COUNT;
}

int PAPI_get_component_index(const char *name)
{
    for (int i = 0; name && i < COMPONENT_COUNT; i++)
        if (strcmp(name, components[i].name) == 0)
            return i;
    return PAPI_ENOCMP;
}

int PAPI_disable_component(int component)
{
    if (PAPI_is_initialized())
        return papi_fail_because(PAPI_ENOINIT, "disable a component before PAPI_library_init");
    if (!papi_is_component(component))
        return papi_fail(PAPI_ENOCMP);
    components[component].disabled = PAPI_ECMP_DISABLED;
    snprintf(components[component].disabled_reason, PAPI_HUGE_STR_LEN, "Disabled by the program");
    return PAPI_OK;
}

int PAPI_disable_component_by_name(const char *name)
{
    return PAPI_disable_component(PAPI_get_component_index(name));
}

int PAPI_num_cmp_hwctrs(int component)
{
    return PAPI_get_cmp_opt(PAPI_MAX_HWCTRS, NULL, component);
}

int PAPI_num_hwctrs(void)
{
    return PAPI_num_cmp_hwctrs(COMPONENT_CPU);
}
