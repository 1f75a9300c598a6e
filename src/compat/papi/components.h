/* PAPI's components. One has the program's own events, and the other all the rest. */
#ifndef SONDE_COMPAT_PAPI_COMPONENTS_H
#define SONDE_COMPAT_PAPI_COMPONENTS_H

#include "runtime/counters/counters.h"

#include <papi.h>

enum { COMPONENT_NONE = -1, COMPONENT_CPU, COMPONENT_SDE, COMPONENT_COUNT };

static inline bool papi_is_component(int component)
{
    return component >= 0 && component < COMPONENT_COUNT;
}

static inline int papi_component_of(const struct counter_event *event)
{
    return event->label == COUNTER_PROGRAM ? COMPONENT_SDE : COMPONENT_CPU;
}

/* Its counts of events are current only after PAPI_get_component_info. */
PAPI_component_info_t *papi_component(int component);

void papi_components_reset(void);

#endif
