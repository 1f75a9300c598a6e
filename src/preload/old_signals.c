/* The signal calls of ISO C, BSD and System V. Inside libc they reach sigaction and sigprocmask
 * where the preload does not see it, so here they are built on its stand-ins. */
#include "preload/next.h"
#include "runtime/sampler/signal_action.h"
#include "runtime/sampler/signal_mask.h"
#include "runtime/sampler/signal_set.h"

#include <errno.h>

INTERPOSED sighandler_t bsd_signal(int number, sighandler_t handler);
INTERPOSED int __xpg_sigpause(int number);

NEXT(sigaction);
NEXT(sigprocmask);

/* The signals that siginterrupt has marked, for later calls of signal. */
static _Atomic unsigned long interrupting;

/* 0 for a number that is no signal, which sigaction then refuses. */
static unsigned long bit_of(int number)
{
    return number > 0 && number < NSIG ? SIGNAL_BIT(number) : 0;
}

static sighandler_t set_handler(int number, sighandler_t handler, int flags, unsigned long mask)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags}, old;

    SIGNAL_BITS(&action.sa_mask) = mask;
    if (handler == SIG_ERR)
        errno = EINVAL;
    else if (signal_action_change(REAL(sigaction), number, &action, &old) == 0)
        return old.sa_handler;
    return SIG_ERR;
}

static sighandler_t set_lasting(int number, sighandler_t handler)
{
    return set_handler(number, handler, interrupting & bit_of(number) ? 0 : SA_RESTART,
                       bit_of(number));
}

static sighandler_t set_for_once(int number, sighandler_t handler)
{
    return set_handler(number, handler, (int)(SA_RESETHAND | SA_NODEFER), 0);
}

#define SETTER(name, setter)                                       \
    INTERPOSED sighandler_t name(int number, sighandler_t handler) \
    {                                                              \
        return setter(number, handler);                            \
    }

SETTER(signal, set_lasting)
SETTER(bsd_signal, set_lasting)
SETTER(ssignal, set_lasting)
SETTER(sysv_signal, set_for_once)
SETTER(__sysv_signal, set_for_once) /* signal, in a program built as strict ISO C */

INTERPOSED int sigignore(int number)
{
    return set_handler(number, SIG_IGN, 0, 0) == SIG_ERR ? -1 : 0;
}

INTERPOSED int siginterrupt(int number, int interrupts)
{
    struct sigaction action;

    if (signal_action_change(REAL(sigaction), number, NULL, &action) != 0)
        return -1;
    if (interrupts) {
        interrupting |= bit_of(number);
        action.sa_flags &= ~SA_RESTART;
    } else {
        interrupting &= ~bit_of(number);
        action.sa_flags |= SA_RESTART;
    }
    return signal_action_change(REAL(sigaction), number, &action, NULL);
}

/* Returns whether the signal was blocked, or -1. */
static int change_one(int how, int number)
{
    sigset_t set = {0}, old;

    if (sigaddset(&set, number) != 0 || signal_mask_change(REAL(sigprocmask), how, &set, &old) != 0)
        return -1;
    return sigismember(&old, number);
}

INTERPOSED int sighold(int number)
{
    return change_one(SIG_BLOCK, number) < 0 ? -1 : 0;
}

INTERPOSED int sigrelse(int number)
{
    return change_one(SIG_UNBLOCK, number) < 0 ? -1 : 0;
}

INTERPOSED sighandler_t sigset(int number, sighandler_t handler)
{
    struct sigaction action = {.sa_handler = handler}, old;
    bool holds = handler == SIG_HOLD;

    if (signal_action_change(REAL(sigaction), number, holds ? NULL : &action, &old) != 0)
        return SIG_ERR;
    int was_blocked = change_one(holds ? SIG_BLOCK : SIG_UNBLOCK, number);
    return was_blocked < 0 ? SIG_ERR : was_blocked ? SIG_HOLD : old.sa_handler;
}

/* sigpause, as <signal.h> names it. */
INTERPOSED int __xpg_sigpause(int number)
{
    sigset_t mask;

    if (signal_mask_change(REAL(sigprocmask), SIG_BLOCK, NULL, &mask) != 0 ||
        sigdelset(&mask, number) != 0)
        return -1;
    return sigsuspend(&mask);
}

/* BSD's masks hold the first 32 signals. */
static int change_short_mask(int how, int mask)
{
    sigset_t set = {0}, old;

    SIGNAL_BITS(&set) = (unsigned)mask;
    if (signal_mask_change(REAL(sigprocmask), how, &set, &old) != 0)
        return -1;
    return (int)SIGNAL_BITS(&old);
}

INTERPOSED int sigblock(int mask)
{
    return change_short_mask(SIG_BLOCK, mask);
}

INTERPOSED int sigsetmask(int mask)
{
    return change_short_mask(SIG_SETMASK, mask);
}

INTERPOSED int siggetmask(void)
{
    return change_short_mask(SIG_BLOCK, 0);
}
