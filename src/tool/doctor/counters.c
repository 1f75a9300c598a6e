/* Whether events can be counted, and by what. */
#include "tool/doctor/probe.h"
#include "tool/launch/events.h"

#include <string.h>

void probe_counters(struct diagnosis *diagnosis)
{
    struct event_list list = {0};
    struct error error;
    size_t open = 0, hardware = 0;
    const char *reason = NULL;

    int status = event_list_ask((const char *[]){"all", NULL}, &list, &error);
    VEC_EACH(event, &list.events) {
        open += !event_is_missing(event);
        hardware += strcmp(event->fields[LISTED_SOURCE], "hardware") == 0;
        if (!reason && event_is_missing(event))
            reason = event->fields[LISTED_REASON];
    }
    if (status != 0)
        diagnose(diagnosis, HEALTH_LIMITED, NULL, "%s", error.message);
    else if (hardware || !reason)
        diagnose(diagnosis, HEALTH_OK, NULL, "%zu of %zu events open, %zu of them in hardware",
                 open, list.events.count, hardware);
    else
        diagnose(diagnosis, HEALTH_LIMITED, "'sonde events' says what each missing one needs",
                 "%zu of %zu events open, none in hardware: %s", open, list.events.count, reason);
    event_list_free(&list);
}
