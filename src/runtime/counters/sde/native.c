/* sonde.h's way to publish an event. */
#include "runtime/counters/sde/event.h"
#include "sonde.h"

#include <errno.h>

PUBLIC int sonde_publish(const char *name, const int64_t *variable, enum sonde_quantity quantity,
                         const char *meaning)
{
    if (!sde_is_name(name) || !variable || (quantity != SONDE_TOTAL && quantity != SONDE_LEVEL))
        return -EINVAL;
    struct sde_event *event = sde_intern(name);
    if (!event || (meaning && sde_describe(event, meaning) != 0))
        return -ENOMEM;
    sde_publish(event, &(struct sde_definition){.kind = SDE_INT64_VARIABLE,
                                                .is_instant = quantity == SONDE_LEVEL,
                                                .address = (void *)variable,
                                                .origin = __builtin_return_address(0)});
    return 0;
}

PUBLIC int sonde_withdraw(const char *name)
{
    struct sde_event *event = name ? sde_find(name) : NULL;

    return event ? sde_withdraw(event) : -ENOENT;
}
