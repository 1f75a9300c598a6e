/* A selection whose stacks weigh wall or blocked time, for whatever reads `stack_costs`. */
#ifndef SONDE_VIEWS_WALL_SELECTION_H
#define SONDE_VIEWS_WALL_SELECTION_H

#include "tool/views/selection.h"

/* By enum metric, ending with NULL. */
extern const char *const metric_names[];

/* Its profile is the original with more stacks and other samples. A wait ends in a frame such as
 * "[mutex]"; "[blocked elsewhere]" and "[waiting for a CPU]" are roots. It must not be moved, nor
 * outlive the original. */
struct wall_selection {
    struct selection selection;
    struct profile profile;
};

/* Takes the filter of `cpu`. Fails, with nothing to free, if there are no waits or the filter
 * cannot be applied to them. */
int wall_selection_make(const struct selection *cpu, enum metric metric,
                        struct wall_selection *wall, struct error *error);
void wall_selection_free(struct wall_selection *wall);

/* The same less its idle waits; false, with nothing to free, if it has none. */
bool wall_selection_without_idle(const struct wall_selection *wall, struct selection *active);

#endif
