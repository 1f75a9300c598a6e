/* Hides sonde's handler and its stack from the program. */
#include "preload/next.h"
#include "runtime/sampler/signal_action.h"
#include "runtime/sampler/signal_stack.h"

#include <pthread.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

NEXT(sigaction);
NEXT(sigaltstack);
NEXT(pthread_cancel);

INTERPOSED int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    return signal_action_change(REAL(sigaction), number, action, old);
}

/* The older calls, which reach sigaction inside libc. */
#define SETTER(name)                                                        \
    INTERPOSED sighandler_t name(int number, sighandler_t handler);         \
    NEXT(name);                                                             \
    INTERPOSED sighandler_t name(int number, sighandler_t handler)          \
    {                                                                       \
        return signal_action_replaced(number, REAL(name)(number, handler)); \
    }

SETTER(signal)
SETTER(bsd_signal)
SETTER(ssignal)
SETTER(sysv_signal)
SETTER(__sysv_signal) /* signal, in a program built as strict ISO C */
SETTER(sigset)

INTERPOSED int sigaltstack(const stack_t *stack, stack_t *old)
{
    return signal_stack_change(REAL(sigaltstack), stack, old);
}

INTERPOSED int pthread_cancel(pthread_t thread)
{
    int error = REAL(pthread_cancel)(thread);

    signal_action_reclaim();
    return error;
}
