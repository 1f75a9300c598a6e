/* Where the high-level report goes: papi_hl_output/rank_NNNNNN.json. */
#ifndef SONDE_PAPI_HIGH_OUTPUT_H
#define SONDE_PAPI_HIGH_OUTPUT_H

#include "compat/papi/high/log.h"

/* Fixes the folder's path, and moves an earlier run's folder aside. */
void high_output_prepare(void);

/* Writes nothing if a region is open. Falls back on stderr if the file cannot be written. */
void high_output_write(const struct high_log *logs);

#endif
