/* Has a set check its thresholds at each increment of a created counter. */
#ifndef SONDE_COUNTERS_SDE_ALARMS_H
#define SONDE_COUNTERS_SDE_ALARMS_H

#include "runtime/counters/counters.h"
#include "runtime/counters/sde/registry.h"

/* It is off at first. NULL without memory. */
struct sde_alarm *sde_alarm_claim(struct sde_event *event, struct counter_set *set);
void sde_alarm_release(struct sde_alarm *alarm);

/* Only the increments of the thread that turns it on ring it: the set is that thread's to use. */
void sde_alarm_switch(struct sde_alarm *alarm, bool is_on);

/* `pc` is where the program made the increment. */
void sde_alarms_ring(const struct sde_event *event, void *pc);

#endif
