#include "runtime/sampler/masked_wait.h"

#include "runtime/core/translation.h"
#include "runtime/sampler/signal_set.h"
#include "runtime/sampler/tick_trigger.h"
#include "runtime/unwind/memory.h"

#define IGNORED_BY_DEFAULT \
    (SIGNAL_BIT(SIGCHLD) | SIGNAL_BIT(SIGCONT) | SIGNAL_BIT(SIGURG) | SIGNAL_BIT(SIGWINCH))

/* Too few to look as if the signal had been blocked. */
enum { HELD_TICKS = 2 };

static bool is_ignored(int number)
{
    struct kernel_action action = {0};

    SYSCALL(rt_sigaction, number, NULL, &action, sizeof action.mask);
    return action.handler == SIG_IGN ||
           (action.handler == SIG_DFL && (SIGNAL_BIT(number) & IGNORED_BY_DEFAULT));
}

static bool lets_in_only_ignored(const sigset_t *mask)
{
    unsigned long pending = 0;

    SYSCALL(rt_sigpending, &pending, sizeof pending);
    if (!pending || !memory_readable(&(struct memory){0}, (uintptr_t)mask, sizeof pending))
        return false;
    pending &= ~SIGNAL_BITS(mask);
    for (unsigned long left = pending; left; left &= left - 1)
        if (!is_ignored(__builtin_ctzl(left) + 1))
            return false;
    return pending;
}

/* The signal itself must stay open, for pthread_cancel. */
bool masked_wait_begin(const sigset_t *mask)
{
    struct thread *thread = recorded_thread();

    if (!mask || !thread || !thread->sampler.has_timer || !lets_in_only_ignored(mask))
        return false;
    tick_trigger_postpone(thread, HELD_TICKS * (long)recording.tick_ns);
    return true;
}

void masked_wait_end(void)
{
    struct thread *thread = recorded_thread();

    if (thread)
        tick_trigger_postpone(thread, 0);
}
