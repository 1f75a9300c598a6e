/* Maps parts of the run file with no descriptor and no path, given a mapping of its start. So the
 * child of a fork can, whatever its user, root or limits are. Safe in signal handlers. */
#ifndef SONDE_STREAM_MAPPING_H
#define SONDE_STREAM_MAPPING_H

#include "common/stream/run.h"

#include <stdbool.h>
#include <stddef.h>

/* Both numbers are whole pages. On its way it takes at most `spare` bytes more. NULL on failure. */
char *mapping_open(struct raw_run *run, uint64_t offset, size_t size, uint64_t spare);

/* Gets disk space for unused memory. Writing there on a full disk would raise SIGBUS. */
bool mapping_back_with_disk(char *start, size_t size);

/* Takes the pages out of the process's resident memory. They keep their address and contents. */
void mapping_evict(char *start, size_t size);

#endif
