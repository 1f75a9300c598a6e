/* What the first screen says of an MPI job. */
#ifndef SONDE_RENDER_JOB_H
#define SONDE_RENDER_JOB_H

#include "tool/render/terminal.h"
#include "tool/views/selection.h"

/* Its size, its efficiencies, and who waits for whom. */
void job_print(const struct terminal *terminal, const struct selection *selection);
/* A table of the calls that took longest, if any took long enough to matter. */
void job_print_calls(const struct terminal *terminal, const struct selection *selection,
                     size_t most);
/* Names the ranks that are missing or incomplete, if there are any. */
void job_print_gaps(const struct terminal *terminal, const struct selection *selection);

#endif
