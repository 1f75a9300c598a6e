/* Records into an experiment: a directory NAME.er that holds the file result.sonde. */
#ifndef SONDE_GPROFNG_COLLECT_H
#define SONDE_GPROFNG_COLLECT_H

#include "tool/gprofng/collect_flags.h"

/* Returns 0 and sets `wait_status` once the result is saved; otherwise sets `error` and returns
 * the status to exit with. It removes no file but those that it writes itself. */
int gprofng_collect(const struct collect_request *request, int *wait_status, struct error *error);

#endif
