/* The calls that wait under a signal mask of their own, which may let in the program's SIGURG. */
#include "preload/timed.h"
#include "runtime/sampler/signal_mask.h"

#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

INTERPOSED int __ppoll_chk(struct pollfd *files, nfds_t count, const struct timespec *timeout,
                           const sigset_t *mask, size_t room);

NEXT(sigsuspend);
NEXT(ppoll);
NEXT(pselect);
NEXT(epoll_pwait);
NEXT(__ppoll_chk);
NEXT(epoll_pwait2);

#define RETURN_WAIT(name, kind, may_block, call)                      \
    struct wait_call timed = WAIT_CALL(name, kind, 0);                \
    int result, saved_errno = errno;                                  \
    if (may_block)                                                    \
        wait_begin(&timed);                                           \
    bool is_released = signal_mask_begin_wait(mask);                  \
    while (signal_mask_must_wait_again(result = (call), is_released)) \
        errno = saved_errno;                                          \
    wait_end(&timed, 0);                                              \
    return result

INTERPOSED int sigsuspend(const sigset_t *mask)
{
    RETURN_WAIT("sigsuspend", WAIT_SIGNAL, true, REAL(sigsuspend)(mask));
}

INTERPOSED int ppoll(struct pollfd *files, nfds_t count, const struct timespec *timeout,
                     const sigset_t *mask)
{
    RETURN_WAIT("ppoll", WAIT_POLL, true, REAL(ppoll)(files, count, timeout, mask));
}

INTERPOSED int pselect(int count, fd_set *readable, fd_set *writable, fd_set *urgent,
                       const struct timespec *timeout, const sigset_t *mask)
{
    RETURN_WAIT("pselect", WAIT_POLL, true,
                REAL(pselect)(count, readable, writable, urgent, timeout, mask));
}

INTERPOSED int epoll_pwait(int set, struct epoll_event *events, int most, int timeout_ms,
                           const sigset_t *mask)
{
    RETURN_WAIT("epoll_pwait", WAIT_POLL, timeout_ms != 0,
                REAL(epoll_pwait)(set, events, most, timeout_ms, mask));
}

INTERPOSED int __ppoll_chk(struct pollfd *files, nfds_t count, const struct timespec *timeout,
                           const sigset_t *mask, size_t room)
{
    RETURN_WAIT("ppoll", WAIT_POLL, true, REAL(__ppoll_chk)(files, count, timeout, mask, room));
}

INTERPOSED int epoll_pwait2(int set, struct epoll_event *events, int most,
                            const struct timespec *timeout, const sigset_t *mask)
{
    RETURN_WAIT("epoll_pwait2", WAIT_POLL, true,
                REAL(epoll_pwait2)(set, events, most, timeout, mask));
}
