/* The calls that wait under a signal mask of their own. Every preload has these stand-ins, since
 * they keep a sample from ending the wait. */
#include "preload/timed.h"
#include "runtime/sampler/masked_wait.h"
#include "runtime/sampler/signal_set.h"

#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/select.h>

static int ended(const struct masked_wait *wait, int result)
{
    masked_wait_end(wait);
    return result;
}

/* Defines a stand-in for a function that has a parameter `mask` and makes system call `number`. */
#define WRAP_MASKED_IF(may_block, name, label, number, kind, parameters, arguments)               \
    INTERPOSED int name parameters;                                                               \
    NEXT(name);                                                                                   \
    INTERPOSED int name parameters                                                                \
    {                                                                                             \
        if (!(may_block))                                                                         \
            return REAL(name) arguments;                                                          \
        struct masked_wait wait = {.call = {number, mask},                                        \
                                   .function = (uintptr_t)REAL(name),                             \
                                   .is_cancellation_point = true};                                \
        TIMED(label, kind, 0, (masked_wait_begin(&wait), ended(&wait, REAL(name) arguments)), 0); \
        return result;                                                                            \
    }
#define WRAP_MASKED(...) WRAP_MASKED_IF(true, __VA_ARGS__)

/* clang-format off */
WRAP_MASKED(sigsuspend, "sigsuspend", SYS_rt_sigsuspend, WAIT_SIGNAL, (const sigset_t *mask),
            (mask))
WRAP_MASKED(ppoll, "ppoll", SYS_ppoll, WAIT_POLL,
            (struct pollfd *files, nfds_t count, const struct timespec *timeout,
             const sigset_t *mask),
            (files, count, timeout, mask))
WRAP_MASKED(__ppoll_chk, "ppoll", SYS_ppoll, WAIT_POLL,
            (struct pollfd *files, nfds_t count, const struct timespec *timeout,
             const sigset_t *mask, size_t room),
            (files, count, timeout, mask, room))
WRAP_MASKED(pselect, "pselect", SYS_pselect6, WAIT_POLL,
            (int count, fd_set *readable, fd_set *writable, fd_set *urgent,
             const struct timespec *timeout, const sigset_t *mask),
            (count, readable, writable, urgent, timeout, mask))
WRAP_MASKED_IF(timeout_ms != 0, epoll_pwait, "epoll_pwait", SYS_epoll_pwait, WAIT_POLL,
               (int set, struct epoll_event *events, int most, int timeout_ms,
                const sigset_t *mask),
               (set, events, most, timeout_ms, mask))
WRAP_MASKED(epoll_pwait2, "epoll_pwait2", SYS_epoll_pwait2, WAIT_POLL,
            (int set, struct epoll_event *events, int most, const struct timespec *timeout,
             const sigset_t *mask),
            (set, events, most, timeout, mask))
/* clang-format on */

/* X/Open's sigpause. libc's own would pass the stand-in for sigsuspend by. */
int __xpg_sigpause(int number);

INTERPOSED int __xpg_sigpause(int number)
{
    sigset_t mask = {0};

    SIGNAL_BITS(&mask) = change_real_mask(SIG_BLOCK, 0);
    return sigdelset(&mask, number) == 0 ? sigsuspend(&mask) : -1;
}
