/* Hides the sampling signal, its handler and its stack from the program. */
#include "preload/timed.h"
#include "runtime/sampler/signal_action.h"
#include "runtime/sampler/signal_mask.h"
#include "runtime/sampler/signal_set.h"
#include "runtime/sampler/signal_stack.h"
#include "runtime/sampler/triggers.h"

#include <errno.h>

NEXT(sigaction);
NEXT(sigprocmask);
NEXT(pthread_sigmask);
NEXT(sigaltstack);
NEXT(sigwait);
NEXT(sigtimedwait);

INTERPOSED int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    return signal_action_change(REAL(sigaction), number, action, old);
}

INTERPOSED int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    return signal_mask_change(REAL(sigprocmask), how, set, old);
}

INTERPOSED int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    return signal_mask_change(REAL(pthread_sigmask), how, set, old);
}

INTERPOSED int sigaltstack(const stack_t *stack, stack_t *old)
{
    return signal_stack_change(REAL(sigaltstack), stack, old);
}

static bool may_take_sample_signal(const sigset_t *set)
{
    return recorded_thread() && (SIGNAL_BITS(set) & SAMPLE_BIT);
}

/* A signal of sonde's can only have been pending already, so the timeout starts again at once. */
static int take_signal(const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
    siginfo_t taken;
    int number;

    if (!may_take_sample_signal(set))
        return REAL(sigtimedwait)(set, info, timeout);
    do
        number = REAL(sigtimedwait)(set, &taken, timeout);
    while (number == SAMPLE_SIGNAL && trigger_of(&taken));
    if (number == SAMPLE_SIGNAL)
        signal_mask_adopt(thread_current);
    if (number > 0 && info)
        *info = taken;
    return number;
}

INTERPOSED int sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
    TIMED("sigtimedwait", WAIT_SIGNAL, 0, take_signal(set, info, timeout), 0);
    return result;
}

INTERPOSED int sigwaitinfo(const sigset_t *set, siginfo_t *info)
{
    TIMED("sigwaitinfo", WAIT_SIGNAL, 0, take_signal(set, info, NULL), 0);
    return result;
}

static int take_number(const sigset_t *set, int *number)
{
    int saved_errno = errno;
    int taken;

    if (!may_take_sample_signal(set))
        return REAL(sigwait)(set, number);
    do
        taken = take_signal(set, NULL, NULL);
    while (taken < 0 && errno == EINTR);
    int error = taken < 0 ? errno : 0;
    if (taken > 0)
        *number = taken;
    errno = saved_errno;
    return error;
}

INTERPOSED int sigwait(const sigset_t *set, int *number)
{
    TIMED("sigwait", WAIT_SIGNAL, 0, take_number(set, number), 0);
    return result;
}
