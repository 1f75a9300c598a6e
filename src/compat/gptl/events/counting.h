/* The meter that counts the chosen events in each thread. */
#ifndef SONDE_GPTL_EVENTS_COUNTING_H
#define SONDE_GPTL_EVENTS_COUNTING_H

#include "compat/gptl/events/choice.h"
#include "compat/gptl/timers.h"

/* Begins a session's counting, if any event is on. False if there is no room for the meter. */
bool gptl_counting_begin(void);
/* Other threads give their counters back when they end, or next count. */
void gptl_counting_end(void);

/* One value for each counter; or NULL if they could not be read for some call of the timer. */
const int64_t *gptl_counts(const struct gptl_totals *totals);

/* A ratio whose divisor is 0 is 0. */
double gptl_event_value(const struct gptl_event *event, const int64_t *counts);

/* Whether some reading was scaled up, because the event had to share a hardware counter. */
bool gptl_counter_was_scaled(int counter);

#endif
