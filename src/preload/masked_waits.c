/* The calls that wait under a signal mask of their own, which may let in the program's SIGURG. */
#include "preload/next.h"
#include "runtime/sampler/signal_mask.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

NEXT(sigsuspend);
NEXT(ppoll);
NEXT(pselect);
NEXT(epoll_pwait);

#define RETURN_WAIT(mask, call)                  \
    if (!signal_mask_begin_wait(mask))           \
        return call;                             \
    int result;                                  \
    do                                           \
        result = call;                           \
    while (signal_mask_must_wait_again(result)); \
    return result

INTERPOSED int sigsuspend(const sigset_t *mask)
{
    RETURN_WAIT(mask, REAL(sigsuspend)(mask));
}

INTERPOSED int ppoll(struct pollfd *files, nfds_t count, const struct timespec *timeout,
                     const sigset_t *mask)
{
    RETURN_WAIT(mask, REAL(ppoll)(files, count, timeout, mask));
}

INTERPOSED int pselect(int count, fd_set *readable, fd_set *writable, fd_set *urgent,
                       const struct timespec *timeout, const sigset_t *mask)
{
    RETURN_WAIT(mask, REAL(pselect)(count, readable, writable, urgent, timeout, mask));
}

INTERPOSED int epoll_pwait(int set, struct epoll_event *events, int most, int timeout_ms,
                           const sigset_t *mask)
{
    RETURN_WAIT(mask, REAL(epoll_pwait)(set, events, most, timeout_ms, mask));
}
