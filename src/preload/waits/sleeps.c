/* Waits for time, descriptors and children. Those with a signal mask are in ../masked_waits.c. */
#include "preload/timed.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

typedef const struct timespec *span;

// clang-format off
WRAP(unsigned, sleep, WAIT_SLEEP, 0, (unsigned seconds), (seconds))
WRAP(int, usleep, WAIT_SLEEP, 0, (useconds_t time), (time))
WRAP(int, nanosleep, WAIT_SLEEP, 0, (span time, struct timespec *left), (time, left))
WRAP(int, thrd_sleep, WAIT_SLEEP, 0, (span time, struct timespec *left), (time, left))
WRAP(int, clock_nanosleep, WAIT_SLEEP, 0,
     (clockid_t clock, int flags, span time, struct timespec *left), (clock, flags, time, left))
WRAP(int, pause, WAIT_SIGNAL, 0, (void), ())

WRAP_IF(timeout_ms != 0, int, poll, WAIT_POLL, 0,
        (struct pollfd *files, nfds_t count, int timeout_ms), (files, count, timeout_ms))
WRAP_IF(timeout_ms != 0, int, __poll_chk, WAIT_POLL, 0,
        (struct pollfd *files, nfds_t count, int timeout_ms, size_t room),
        (files, count, timeout_ms, room))
WRAP_IF(timeout_ms != 0, int, epoll_wait, WAIT_POLL, 0,
        (int set, struct epoll_event *events, int most, int timeout_ms),
        (set, events, most, timeout_ms))
WRAP(int, select, WAIT_POLL, 0,
     (int count, fd_set *readable, fd_set *writable, fd_set *urgent, struct timeval *timeout),
     (count, readable, writable, urgent, timeout))
// clang-format on

/* With no status to go by, any child may have been killed. */
static pid_t reaped(pid_t child, const int *status)
{
    if (child > 0 && (!status || WIFSIGNALED(*status)))
        wait_note_death(child);
    return child;
}

#define WRAP_REAPER(name, flags, parameters, arguments)       \
    NEXT(name);                                               \
    INTERPOSED pid_t name parameters                          \
    {                                                         \
        if ((flags)&WNOHANG)                                  \
            return reaped(REAL(name) arguments, status);      \
        TIMED(#name, WAIT_CHILD, 0, REAL(name) arguments, 0); \
        return reaped(result, status);                        \
    }

// clang-format off
WRAP_REAPER(wait, 0, (int *status), (status))
WRAP_REAPER(waitpid, flags, (pid_t pid, int *status, int flags), (pid, status, flags))
WRAP_REAPER(wait3, flags, (int *status, int flags, struct rusage *usage), (status, flags, usage))
WRAP_REAPER(wait4, flags, (pid_t pid, int *status, int flags, struct rusage *usage),
            (pid, status, flags, usage))
WRAP_IF(!(flags & WNOHANG), int, waitid, WAIT_CHILD, 0,
        (idtype_t type, id_t id, siginfo_t *info, int flags), (type, id, info, flags))
// clang-format on
