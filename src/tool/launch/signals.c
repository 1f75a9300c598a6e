#include "tool/launch/signals.h"

#include "common/base/alloc.h"

#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>

static const struct {
    int number;
    sighandler_t handler;
} own_dispositions[] = {
    {SIGCHLD, SIG_DFL}, /* were it ignored, the program's status would be lost */
    {SIGPIPE, SIG_IGN},
    {SIGXFSZ, SIG_IGN},
};

static struct {
    bool known;
    sigset_t mask;
    sighandler_t handlers[COUNT_OF(own_dispositions)];
} inherited;

static sigset_t held;
static bool asked_to_end;

static void take_over(void)
{
    static const int left_alone[] = {SIGPIPE, SIGXFSZ, SIGSEGV, SIGBUS, SIGFPE, SIGILL};

    sigfillset(&held);
    for (size_t i = 0; i < COUNT_OF(left_alone); i++)
        sigdelset(&held, left_alone[i]);
    sigprocmask(SIG_BLOCK, NULL, &inherited.mask);
    for (size_t i = 0; i < COUNT_OF(own_dispositions); i++)
        inherited.handlers[i] = signal(own_dispositions[i].number, own_dispositions[i].handler);
    inherited.known = true;
}

void signals_hold(void)
{
    if (!inherited.known)
        take_over();
    asked_to_end = false;
    sigprocmask(SIG_BLOCK, &held, NULL);
}

static sigset_t set_of(int number)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

bool signal_asks_to_end(int number)
{
    struct sigaction action;

    return (number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT) &&
           sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN;
}

static bool take_one_of(const sigset_t *set, siginfo_t *signal, const struct timespec *patience)
{
    int number = sigtimedwait(set, signal, patience);

    asked_to_end |= signal_asks_to_end(number);
    return number > 0;
}

bool signals_await(siginfo_t *signal)
{
    return take_one_of(&held, signal, NULL);
}

bool signals_take(int number, int patience_ms)
{
    sigset_t set = set_of(number);
    struct timespec patience = {patience_ms / 1000, patience_ms % 1000 * 1000000L};

    return take_one_of(&set, NULL, &patience);
}

bool signals_asked_to_end(void)
{
    while (take_one_of(&held, NULL, &(struct timespec){0}))
        continue;
    return asked_to_end;
}

bool signals_release(void)
{
    signals_asked_to_end();
    sigprocmask(SIG_SETMASK, &inherited.mask, NULL);
    return asked_to_end;
}

void signals_restore_inherited(void)
{
    for (size_t i = 0; i < COUNT_OF(own_dispositions); i++)
        signal(own_dispositions[i].number, inherited.handlers[i]);
    sigprocmask(SIG_SETMASK, &inherited.mask, NULL);
}

void signals_suffer(int number)
{
    sigset_t set = set_of(number), mask;

    /* A core of sonde's would replace the program's. A limit of 0 does not stop a piped one. */
    prctl(PR_SET_DUMPABLE, 0);
    sighandler_t handler = signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &set, &mask);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    signal(number, handler);
    prctl(PR_SET_DUMPABLE, 1);
}

int signals_end_like(int wait_status)
{
    if (!WIFSIGNALED(wait_status))
        return WEXITSTATUS(wait_status);
    fflush(NULL);
    signals_suffer(WTERMSIG(wait_status));
    return 128 + WTERMSIG(wait_status); /* process 1 is immune to its own signals */
}
