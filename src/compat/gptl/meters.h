/* What a timer adds up besides elapsed time. Each meter's values take neighbouring places in
 * `gptl_totals.metered`. */
#ifndef SONDE_GPTL_METERS_H
#define SONDE_GPTL_METERS_H

#include "runtime/regions/regions.h"

enum { GPTL_METERED_MOST = 24 };

/* Returns the place of the meter's first value, or -1 if there is no room. It runs until
 * GPTLfinalize. */
int gptl_meter_add(const struct region_meter *meter);
void gptl_meters_remove(void);

/* Adds a node's values to `metered`. */
void gptl_meters_gather(const struct region *node, int64_t *metered);

/* Reads each meter once, as a start or a stop does. */
void gptl_meters_try(void);
bool gptl_has_meters(void);

/* The meter of GPTLcpu. Without it both times are 0. */
bool gptl_cpu_meter_add(void);
double gptl_user_seconds(const int64_t *metered);
double gptl_system_seconds(const int64_t *metered);

#endif
