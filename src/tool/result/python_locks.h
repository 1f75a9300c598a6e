/* CPython's locks, which are built on conditions and semaphores. */
#ifndef SONDE_RESULT_PYTHON_LOCKS_H
#define SONDE_RESULT_PYTHON_LOCKS_H

#include "tool/result/profile.h"

/* Whether it is a wait for the global interpreter lock. */
bool wait_is_for_interpreter(const struct profile *profile, const struct wait_total *wait);

/* Beside the profile's waits, for the caller to free: it is for a threading.Lock that threads take
 * by turns. NULL if there is none. */
bool *python_locks_find(const struct profile *profile);

#endif
