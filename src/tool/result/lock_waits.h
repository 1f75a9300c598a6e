/* Which waits are for locks, and which of the program's functions merely take one for a caller. */
#ifndef SONDE_RESULT_LOCK_WAITS_H
#define SONDE_RESULT_LOCK_WAITS_H

#include "tool/result/program_frames.h"
#include "tool/result/python_locks.h"

/* Python's count too, and those of libraries that build locks on other waits. `wait` is one of the
 * profile's. */
bool wait_is_for_lock(const struct program_frames *frames, const struct wait_total *wait);

/* As program_frames_find, but helpers that return with a lock held are not the program's own. */
struct program_frames lock_waits_frames(const struct profile *profile, bool no_inline);

/* The function that had taken the lock, and where. It is NONE if unknown, and is not an own one if
 * only a helper is known. */
struct frame wait_holder(const struct program_frames *frames, const struct wait_total *wait);

#endif
