/* The calls that wait for a signal and take it. */
#include "preload/timed.h"

#include <signal.h>

/* clang-format off */
WRAP(int, sigwait, WAIT_SIGNAL, 0, (const sigset_t *set, int *number), (set, number))
WRAP(int, sigwaitinfo, WAIT_SIGNAL, 0, (const sigset_t *set, siginfo_t *info), (set, info))
WRAP(int, sigtimedwait, WAIT_SIGNAL, 0,
     (const sigset_t *set, siginfo_t *info, const struct timespec *timeout), (set, info, timeout))
/* clang-format on */
