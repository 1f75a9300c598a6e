/* The events' part of a report. */
#ifndef SONDE_GPTL_EVENTS_COLUMNS_H
#define SONDE_GPTL_EVENTS_COLUMNS_H

#include "compat/gptl/table.h"

void gptl_add_event_columns(struct gptl_table *table);

/* An event's name without its prefix. */
const char *gptl_event_heading(const char *name);

/* Says where each column's numbers come from. */
void gptl_print_event_sources(FILE *out);

#endif
