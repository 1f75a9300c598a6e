/* The prose before a report's tables. */
#ifndef SONDE_GPTL_PREAMBLE_H
#define SONDE_GPTL_PREAMBLE_H

#include "compat/gptl/table.h"

void gptl_print_preamble(FILE *out, const struct gptl_table *table, bool is_flat);

#endif
