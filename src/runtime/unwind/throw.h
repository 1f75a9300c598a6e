/* In the last instructions of a throw, libgcc overwrites its own frame with the registers of the
 * frame that has the handler. The frames between are then past, and the walk goes on from there. */
#ifndef SONDE_UNWIND_THROW_H
#define SONDE_UNWIND_THROW_H

#include "runtime/unwind/cfi.h"
#include "runtime/unwind/step.h"

/* Sets the registers and `is_return` to the caller's; false if they cannot be trusted. `row` is the
 * throwing function's. */
bool throw_step(struct position *at, const struct fde *fde, struct cfi_row *row);

#endif
