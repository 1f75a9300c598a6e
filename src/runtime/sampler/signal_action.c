#include "runtime/sampler/signal_action.h"

#include "runtime/sampler/signal_mask.h"
#include "runtime/sampler/signal_set.h"

/* glibc's second name for sigaction, which neither the preload nor a sanitizer replaces. */
extern int __sigaction(int number, const struct sigaction *action, struct sigaction *old);

enum { ACTION_SLOTS = 8 };

/* The program's action for the sampling signal. A new one goes in the next slot, so that a
 * handler on another thread reads a whole one without a lock. */
static struct sigaction actions[ACTION_SLOTS];
static _Atomic unsigned actions_made, action_in_force;

/* The signals whose real sa_mask differs from the program's in the sampling signal. */
static _Atomic unsigned long flipped_masks;
static _Atomic bool spares_alternate_stacks;

static bool is_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* Sonde's own signals never interrupt a system call, so SA_RESTART is the program's to choose. */
static void install_handler(const struct sigaction *program, struct sigaction *old)
{
    struct sigaction action = {
        .sa_sigaction = sampler_on_signal,
        .sa_flags = SA_SIGINFO | SA_ONSTACK |
                    (is_handler(program) ? program->sa_flags & SA_RESTART : SA_RESTART),
    };

    SIGNAL_BITS(&action.sa_mask) = ~0UL;
    __sigaction(SAMPLE_SIGNAL, &action, old);
}

void signal_action_init(void)
{
    install_handler(&(struct sigaction){0}, &actions[0]);
}

static void set_program_action(const struct sigaction *action)
{
    unsigned slot = ++actions_made % ACTION_SLOTS;

    actions[slot] = *action;
    action_in_force = slot;
    install_handler(action, NULL);
}

/* Such a child shares its parent's memory, but not its actions. */
static bool is_vfork_child(void)
{
    return is_recording() && SYSCALL(getpid) != recording.image->pid;
}

bool signal_action_is_handled(void)
{
    return is_handler(&actions[action_in_force]);
}

/* Whether samples must wait while this action's handler runs. */
static bool must_block(const struct sigaction *action)
{
    if (spares_alternate_stacks && (action->sa_flags & SA_ONSTACK))
        return true;
    return signal_action_is_handled() && (SIGNAL_BITS(&action->sa_mask) & SAMPLE_BIT);
}

static int change_other(int (*real)(int, const struct sigaction *, struct sigaction *), int number,
                        const struct sigaction *action, struct sigaction *old)
{
    struct sigaction passed = action ? *action : (struct sigaction){0};
    bool was_flipped = flipped_masks & SIGNAL_BIT(number);
    bool flips = action && is_handler(action) &&
                 must_block(action) != !!(SIGNAL_BITS(&action->sa_mask) & SAMPLE_BIT);

    SIGNAL_BITS(&passed.sa_mask) ^= flips ? SAMPLE_BIT : 0;
    int result = real(number, action ? &passed : NULL, old);
    if (result != 0)
        return result;
    if (old && was_flipped && is_handler(old))
        SIGNAL_BITS(&old->sa_mask) ^= SAMPLE_BIT;
    if (action && flips != was_flipped && !is_vfork_child())
        flipped_masks ^= SIGNAL_BIT(number);
    return 0;
}

int signal_action_change(int (*real)(int, const struct sigaction *, struct sigaction *), int number,
                         const struct sigaction *action, struct sigaction *old)
{
    if (!recording.image || number < 1 || number >= NSIG)
        return real(number, action, old);
    if (number != SAMPLE_SIGNAL)
        return change_other(real, number, action, old);

    struct sigaction before = actions[action_in_force];
    if (action && is_vfork_child())
        __sigaction(number, action, NULL);
    else if (action)
        set_program_action(action);
    if (old)
        *old = before;
    return 0;
}

void signal_action_forward(int number, siginfo_t *info, void *context)
{
    ucontext_t *interrupted = context;

    if (signal_mask_defer(info, interrupted))
        return;
    struct sigaction action = actions[action_in_force];
    if (!is_handler(&action))
        return;
    if (action.sa_flags & SA_RESETHAND)
        set_program_action(&(struct sigaction){.sa_handler = SIG_DFL});
    change_real_mask(SIG_SETMASK, SIGNAL_BITS(&interrupted->uc_sigmask) |
                                      SIGNAL_BITS(&action.sa_mask) |
                                      (action.sa_flags & SA_NODEFER ? 0 : SAMPLE_BIT));
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
}

void signal_action_spare_alternate_stacks(void)
{
    if (atomic_exchange(&spares_alternate_stacks, true))
        return;
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        /* glibc keeps the two signals below SIGRTMIN for itself, and refuses them. */
        if (number == SAMPLE_SIGNAL || number == __SIGRTMIN || number == __SIGRTMIN + 1 ||
            __sigaction(number, NULL, &action) != 0 || !is_handler(&action) ||
            !(action.sa_flags & SA_ONSTACK) || (SIGNAL_BITS(&action.sa_mask) & SAMPLE_BIT))
            continue;
        SIGNAL_BITS(&action.sa_mask) |= SAMPLE_BIT;
        __sigaction(number, &action, NULL);
        flipped_masks ^= SIGNAL_BIT(number);
    }
}
