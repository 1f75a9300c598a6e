/* The lines that frame every text report: what ran, and how far its numbers can be trusted. */
#ifndef SONDE_RENDER_HEADING_H
#define SONDE_RENDER_HEADING_H

#include "tool/render/terminal.h"
#include "tool/views/summary.h"

/* The command, its times, the share explained, the rate and what was lost. */
void heading_print(const struct terminal *terminal, const struct summary *summary);
/* The first `most` notes, and how many more there are. */
void heading_print_notes(const struct terminal *terminal, const struct profile *profile,
                         size_t most);

#endif
