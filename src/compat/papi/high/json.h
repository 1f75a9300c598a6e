/* The high-level report in PAPI's layout, in which every value is a string. */
#ifndef SONDE_PAPI_HIGH_JSON_H
#define SONDE_PAPI_HIGH_JSON_H

#include "compat/papi/high/log.h"

#include <stdio.h>

/* Notes what the report says of the machine, since PAPI may be shut down by the time of the exit.
 */
void high_json_prepare(void);

void high_json_write(FILE *out, const struct high_log *logs);

#endif
