/* The calls that wait for a signal, or under a signal mask of their own. */
#include "preload/timed.h"

#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/select.h>

/* clang-format off */
WRAP(int, sigsuspend, WAIT_SIGNAL, 0, (const sigset_t *mask), (mask))
WRAP(int, sigwait, WAIT_SIGNAL, 0, (const sigset_t *set, int *number), (set, number))
WRAP(int, sigwaitinfo, WAIT_SIGNAL, 0, (const sigset_t *set, siginfo_t *info), (set, info))
WRAP(int, sigtimedwait, WAIT_SIGNAL, 0,
     (const sigset_t *set, siginfo_t *info, const struct timespec *timeout), (set, info, timeout))
WRAP(int, ppoll, WAIT_POLL, 0,
     (struct pollfd *files, nfds_t count, const struct timespec *timeout, const sigset_t *mask),
     (files, count, timeout, mask))
WRAP(int, pselect, WAIT_POLL, 0,
     (int count, fd_set *readable, fd_set *writable, fd_set *urgent,
      const struct timespec *timeout, const sigset_t *mask),
     (count, readable, writable, urgent, timeout, mask))
WRAP_IF(timeout_ms != 0, int, epoll_pwait, WAIT_POLL, 0,
        (int set, struct epoll_event *events, int most, int timeout_ms, const sigset_t *mask),
        (set, events, most, timeout_ms, mask))
WRAP(int, epoll_pwait2, WAIT_POLL, 0,
     (int set, struct epoll_event *events, int most, const struct timespec *timeout,
      const sigset_t *mask),
     (set, events, most, timeout, mask))
/* clang-format on */

INTERPOSED int __ppoll_chk(struct pollfd *files, nfds_t count, const struct timespec *timeout,
                           const sigset_t *mask, size_t room);
NEXT(__ppoll_chk);

INTERPOSED int __ppoll_chk(struct pollfd *files, nfds_t count, const struct timespec *timeout,
                           const sigset_t *mask, size_t room)
{
    TIMED("ppoll", WAIT_POLL, 0, REAL(__ppoll_chk)(files, count, timeout, mask, room), 0);
    return result;
}
