/* The calls that wait for a signal, or under a signal mask of their own. */
#include "preload/timed.h"
#include "runtime/sampler/masked_wait.h"

#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/select.h>

/* Defines a stand-in for a call that the kernel restarts, and that has a parameter `mask`. */
#define WRAP_MASKED(name, label, kind, parameters, arguments) \
    INTERPOSED int name parameters;                           \
    NEXT(name);                                               \
    INTERPOSED int name parameters                            \
    {                                                         \
        bool holds_ticks = masked_wait_begin(mask);           \
        TIMED(label, kind, 0, REAL(name) arguments, 0);       \
        if (holds_ticks)                                      \
            masked_wait_end();                                \
        return result;                                        \
    }

/* clang-format off */
WRAP_MASKED(sigsuspend, "sigsuspend", WAIT_SIGNAL, (const sigset_t *mask), (mask))
WRAP(int, sigwait, WAIT_SIGNAL, 0, (const sigset_t *set, int *number), (set, number))
WRAP(int, sigwaitinfo, WAIT_SIGNAL, 0, (const sigset_t *set, siginfo_t *info), (set, info))
WRAP(int, sigtimedwait, WAIT_SIGNAL, 0,
     (const sigset_t *set, siginfo_t *info, const struct timespec *timeout), (set, info, timeout))
WRAP_MASKED(ppoll, "ppoll", WAIT_POLL,
            (struct pollfd *files, nfds_t count, const struct timespec *timeout,
             const sigset_t *mask),
            (files, count, timeout, mask))
WRAP_MASKED(__ppoll_chk, "ppoll", WAIT_POLL,
            (struct pollfd *files, nfds_t count, const struct timespec *timeout,
             const sigset_t *mask, size_t room),
            (files, count, timeout, mask, room))
WRAP_MASKED(pselect, "pselect", WAIT_POLL,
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
