/* Reads the mask of an interrupted vector instruction from a signal's frame. */
#ifndef SONDE_EXACT_LANES_X86_64_H
#define SONDE_EXACT_LANES_X86_64_H

#include "exact/exact.h"

/* The active lanes that the instruction of this counter of repeats has yet to do. That is all of
 * them, but for a gather or scatter, which clears each lane's bit when that lane is done. */
int64_t lanes_left(const ucontext_t *interrupted, const struct exact_counter *counter);

#endif
