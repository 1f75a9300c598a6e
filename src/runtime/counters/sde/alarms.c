#include "runtime/counters/sde/alarms.h"

#include "runtime/counters/sde/event.h"
#include "runtime/counters/source.h"

#include <pthread.h>

/* Never freed, so that an increment needs no lock. */
struct sde_alarm {
    struct counter_set *_Atomic set; /* NULL while it is free */
    _Atomic pthread_t thread;        /* 0 while it is off */
    struct sde_alarm *next;
};

struct sde_alarm *sde_alarm_claim(struct sde_event *event, struct counter_set *set)
{
    sde_lock();
    struct sde_alarm *alarm = event->alarms;
    while (alarm && alarm->set)
        alarm = alarm->next;
    if (!alarm && (alarm = sde_allocate(sizeof *alarm))) {
        alarm->next = event->alarms;
        event->alarms = alarm;
    }
    if (alarm)
        alarm->set = set;
    sde_unlock();
    return alarm;
}

void sde_alarm_release(struct sde_alarm *alarm)
{
    alarm->thread = 0;
    alarm->set = NULL;
}

void sde_alarm_switch(struct sde_alarm *alarm, bool is_on)
{
    alarm->thread = is_on ? pthread_self() : 0;
}

void sde_alarms_ring(const struct sde_event *event, void *pc)
{
    pthread_t self = pthread_self();

    for (struct sde_alarm *alarm = event->alarms; alarm; alarm = alarm->next)
        if (alarm->thread == self)
            counter_notify(alarm->set, pc, NULL);
}
