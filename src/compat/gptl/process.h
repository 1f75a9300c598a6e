/* All the timers of this process, copied for a report or a summary. */
#ifndef SONDE_GPTL_PROCESS_H
#define SONDE_GPTL_PROCESS_H

#include "compat/gptl/timers.h"

struct gptl_process {
    struct gptl_thread *threads; /* by index */
    int thread_count;
    /* One for each name, added up over the threads: thread 0's first, then the new ones of 1... */
    struct gptl_timer *sums;
    size_t name_count;
    bool has_crossed;
};

/* False if there is no memory; free it either way. */
bool gptl_process_read(struct gptl_process *process);
void gptl_process_free(struct gptl_process *process);

#endif
