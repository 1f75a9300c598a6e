/* Shows busy waiting as such. */
#ifndef SONDE_INGEST_SPINNING_H
#define SONDE_INGEST_SPINNING_H

#include "tool/ingest/stacks.h"

/* Ends the stack of each sample that spins in one of the markers of result/spinning.h, in the place
 * of the run time's frames. Call once functions have names, and the waits and threads' times are
 * complete. */
void spinning_mark(struct stacks *stacks);

#endif
