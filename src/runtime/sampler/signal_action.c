#include "runtime/sampler/signal_action.h"

#include "runtime/core/recording.h"
#include "runtime/core/translation.h"
#include "runtime/counters/overflow_signal.h"
#include "runtime/sampler/raw_calls.h"
#include "runtime/sampler/signal_set.h"
#include "runtime/unwind/memory.h"

#include <errno.h>

/* glibc's second name for sigaction, which neither the preload nor a sanitizer replaces. */
extern int __sigaction(int number, const struct sigaction *action, struct sigaction *old);

enum { ACTION_SLOTS = 8 };

/* Sonde's, with libc's restorer, which unwinders know. */
static struct kernel_action own_action;

/* What the sampling signal would do without sonde. A new action goes in the next slot, so that a
 * handler on another thread reads a whole one without a lock. */
static struct kernel_action hidden_actions[ACTION_SLOTS];
static _Atomic unsigned hidden_count, hidden_slot;

/* The default action of SIGIO, with the flags and mask that the program gave it. */
static struct kernel_action default_io_action;

/* The signals whose real sa_mask differs from the program's in the sampling signal. */
static _Atomic unsigned long flipped_masks;
static _Atomic bool spares_alternate_stacks;

static long change_real_action(int number, const struct kernel_action *action,
                               struct kernel_action *old)
{
    return SYSCALL(rt_sigaction, number, action, old, sizeof action->mask);
}

static bool is_own(sighandler_t handler)
{
    return handler == own_action.handler;
}

static bool is_handler(sighandler_t handler)
{
    return handler != SIG_DFL && handler != SIG_IGN && !is_own(handler);
}

/* Such a child shares its parent's memory, but not its actions. */
static bool is_vfork_child(void)
{
    return is_recording() && SYSCALL(getpid) != recording.image->pid;
}

static bool is_in_charge(void)
{
    return own_action.handler && !recording.is_abandoned && !is_vfork_child();
}

static void hide_action(struct kernel_action action)
{
    unsigned slot = ++hidden_count % ACTION_SLOTS;

    action.mask &= ~(SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP));
    hidden_actions[slot] = action;
    hidden_slot = slot;
}

/* Where the user's queue of signals is full, a perf event sends SIGIO, which by default kills. */
static void guard_io_signal(void)
{
    struct kernel_action action = {0};

    if (is_in_charge() && change_real_action(SIGIO, NULL, &action) == 0 &&
        action.handler == SIG_DFL) {
        default_io_action = action;
        change_real_action(SIGIO, &own_action, NULL);
    }
}

void signal_action_init(void)
{
    struct sigaction own = {.sa_sigaction = sampler_on_signal,
                            .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    struct sigaction old;

    SIGNAL_BITS(&own.sa_mask) = ~0UL;
    __sigaction(SIGIO, &own, &old);
    change_real_action(SIGIO, NULL, &own_action);
    if (old.sa_handler != SIG_DFL)
        __sigaction(SIGIO, &old, NULL);
    change_real_action(SAMPLE_SIGNAL, &own_action, &hidden_actions[0]);
}

void signal_action_reclaim(void)
{
    struct kernel_action action = {0};

    if (!own_action.handler || recording.is_abandoned ||
        change_real_action(SAMPLE_SIGNAL, NULL, &action) != 0 || is_own(action.handler))
        return;
    /* glibc's handler need not return, and the thread's clean-up is to be sampled too. */
    action.flags |= SA_NODEFER;
    hide_action(action);
    change_real_action(SAMPLE_SIGNAL, &own_action, NULL);
}

/* A handler with SA_NODEFER has room to be entered again, and may leave by longjmp, which would
 * keep the signal blocked. */
static bool must_block(unsigned long flags)
{
    return spares_alternate_stacks && (flags & SA_ONSTACK) && !(flags & SA_NODEFER);
}

static void show_default_io_action(struct sigaction *action)
{
    action->sa_handler = SIG_DFL;
    action->sa_flags = (int)default_io_action.flags;
    action->sa_restorer = default_io_action.restorer;
    SIGNAL_BITS(&action->sa_mask) = default_io_action.mask;
}

int signal_action_change(int (*real)(int, const struct sigaction *, struct sigaction *), int number,
                         const struct sigaction *action, struct sigaction *old)
{
    if (!own_action.handler || number < 1 || number >= NSIG)
        return real(number, action, old);

    struct sigaction passed = action ? *action : (struct sigaction){0};
    bool was_flipped = flipped_masks & SIGNAL_BIT(number);
    bool flips = is_handler(passed.sa_handler) && must_block((unsigned)passed.sa_flags) !=
                                                      !!(SIGNAL_BITS(&passed.sa_mask) & SAMPLE_BIT);

    SIGNAL_BITS(&passed.sa_mask) ^= flips ? SAMPLE_BIT : 0;
    int result = real(number, action ? &passed : NULL, old);
    if (result != 0)
        return result;
    if (old && is_own(old->sa_handler))
        show_default_io_action(old);
    else if (old && was_flipped)
        SIGNAL_BITS(&old->sa_mask) ^= SAMPLE_BIT;
    if (action && flips != was_flipped && !is_vfork_child())
        flipped_masks ^= SIGNAL_BIT(number);
    if (action && number == SIGIO)
        guard_io_signal();
    return 0;
}

sighandler_t signal_action_replaced(int number, sighandler_t old)
{
    if (old == SIG_ERR || !own_action.handler)
        return old;
    if ((flipped_masks & SIGNAL_BIT(number)) && !is_vfork_child())
        flipped_masks &= ~SIGNAL_BIT(number);
    if (number == SIGIO)
        guard_io_signal();
    return is_own(old) ? SIG_DFL : old;
}

/* The signal comes again as sonde's handler returns. */
static void take_default_action(int number)
{
    change_real_action(number, &(struct kernel_action){0}, NULL);
    SYSCALL(kill, SYSCALL(getpid), number);
}

void signal_action_forward(int number, siginfo_t *info, void *context)
{
    struct kernel_action action = number == SIGIO                ? default_io_action
                                  : overflow_signal_is_one(info) ? overflow_signal_action()
                                                                 : hidden_actions[hidden_slot];
    const ucontext_t *interrupted = context;

    if (is_handler(action.handler) && (action.flags & SA_RESETHAND))
        hide_action((struct kernel_action){SIG_DFL, action.flags, action.restorer, action.mask});
    translation_pass_signal(number, context, &action);
    if (action.handler == SIG_DFL)
        take_default_action(number);
    if (!is_handler(action.handler))
        return;
    change_real_mask(SIG_SETMASK, (SIGNAL_BITS(&interrupted->uc_sigmask) & ~SIGNAL_BIT(number)) |
                                      action.mask | (action.flags & SA_NODEFER ? 0 : SAMPLE_BIT));
    kernel_action_call(&action, number, info, context);
}

void signal_action_spare_alternate_stacks(void)
{
    if (atomic_exchange(&spares_alternate_stacks, true))
        return;
    for (int number = 1; number < NSIG; number++) {
        struct kernel_action action = {0};
        if (change_real_action(number, NULL, &action) != 0 || !is_handler(action.handler) ||
            !must_block(action.flags) || (action.mask & SAMPLE_BIT))
            continue;
        action.mask |= SAMPLE_BIT;
        change_real_action(number, &action, NULL);
        flipped_masks ^= SIGNAL_BIT(number);
    }
}

static long change_hidden_action(const struct kernel_action *action, struct kernel_action *old)
{
    struct memory memory = {0};

    if (action && !memory_readable(&memory, (uintptr_t)action, sizeof *action))
        return -EFAULT;
    struct kernel_action before = hidden_actions[hidden_slot];
    if (action)
        hide_action(*action);
    /* The kernel finds out whether `old` can be written. */
    long result = change_real_action(SAMPLE_SIGNAL, NULL, old);
    if (result == 0 && old)
        *old = before;
    return result;
}

long raw_calls_sigaction(int number, const void *action, void *old, size_t mask_size)
{
    struct kernel_action *before = old;

    if (number == SAMPLE_SIGNAL && mask_size == sizeof before->mask && is_in_charge())
        return change_hidden_action(action, old);
    long result = SYSCALL(rt_sigaction, number, action, old, mask_size);
    if (result == 0 && number == SIGIO && own_action.handler) {
        if (before && is_own(before->handler))
            *before = default_io_action;
        guard_io_signal();
    }
    return result;
}

/* glibc's other signal is blocked only by a call that blocks all, so it shows what was asked. */
long raw_calls_sigprocmask(int how, const unsigned long *set, unsigned long *old, size_t size)
{
    long result = SYSCALL(rt_sigprocmask, how, set, old, size);

    if (result != 0 || !is_recording())
        return result;
    if (set && how != SIG_UNBLOCK && (set == old || (*set & SAMPLE_BIT)))
        change_real_mask(SIG_UNBLOCK, SAMPLE_BIT);
    if (old && (*old & SIGNAL_BIT(SAMPLE_SIGNAL + 1)))
        *old |= SAMPLE_BIT;
    return 0;
}
