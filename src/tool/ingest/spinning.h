/* Shows busy waiting as such. */
#ifndef SONDE_INGEST_SPINNING_H
#define SONDE_INGEST_SPINNING_H

#include "tool/ingest/stacks.h"

/* Flags each sample that spins. One in a run time gets a marker of result/spinning.h in the place
 * of that one's frames. Call once functions have names, and the waits and threads' times are
 * complete. */
void spinning_mark(struct stacks *stacks);

#endif
