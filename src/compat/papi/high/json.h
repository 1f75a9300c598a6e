/* The high-level report in PAPI's layout, in which every value is a string. */
#ifndef SONDE_PAPI_HIGH_JSON_H
#define SONDE_PAPI_HIGH_JSON_H

#include "compat/papi/high/log.h"

#include <stdio.h>

void high_json_write(FILE *out, const struct high_log *logs);

#endif
