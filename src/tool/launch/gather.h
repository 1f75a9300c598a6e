/* From a job's folder of parts to its result. */
#ifndef SONDE_LAUNCH_GATHER_H
#define SONDE_LAUNCH_GATHER_H

#include "tool/launch/parts.h"

struct gathering {
    const char *folder;
    bool prints; /* the first screen, on stderr */
    /* The job is over: its result does not replace a newer one, and is dated as the job is. */
    bool is_late;
};

/* Merges the parts that are there, unless another process is at it. Ranks that named different
 * outputs get different results. The folder is removed unless a part may yet come, from another
 * host; a later call then renews the result. */
int gather_parts(const struct gathering *gathering, struct error *error);

/* Whether the ticket was written on this host. */
bool ticket_is_local(const struct ticket *ticket);

#endif
