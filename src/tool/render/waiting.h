/* What the first screen says of wall time and waits. */
#ifndef SONDE_RENDER_WAITING_H
#define SONDE_RENDER_WAITING_H

#include "tool/render/terminal.h"
#include "tool/views/selection.h"
#include "tool/views/table.h"

/* One field with the split of the threads' wall time, if it is known. */
void waiting_print_split(const struct terminal *terminal, const struct selection *selection);
/* Fills an empty table with the longest waits that are not idleness; it may get no rows. */
void waiting_tabulate(const struct selection *selection, size_t most, struct table *table);

#endif
