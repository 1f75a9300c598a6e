#include "runtime/sampler/signal_action.h"

#include "runtime/sampler/signal_mask.h"
#include "runtime/sampler/signal_set.h"

/* glibc's second name for sigaction, which neither the preload nor a sanitizer replaces. */
extern int __sigaction(int number, const struct sigaction *action, struct sigaction *old);

enum { ACTION_SLOTS = 8, EMULATED_FLAGS = (int)(SA_RESETHAND | SA_NODEFER) };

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

/* Sonde's own signals never interrupt a system call, so SA_RESTART is the program's to choose.
 * So are the flags that mean nothing for this signal. */
static void install_handler(const struct sigaction *program, struct sigaction *old)
{
    struct sigaction action = {
        .sa_sigaction = sampler_on_signal,
        .sa_flags = (program->sa_flags & ~EMULATED_FLAGS) | SA_SIGINFO | SA_ONSTACK |
                    (is_handler(program) ? 0 : SA_RESTART),
    };

    SIGNAL_BITS(&action.sa_mask) = ~0UL;
    __sigaction(SAMPLE_SIGNAL, &action, old);
}

void signal_action_init(void)
{
    install_handler(&(struct sigaction){0}, &actions[0]);
}

/* Keeps the action as the kernel would: with libc's restorer, and without unknown flags. */
static void set_program_action(const struct sigaction *action)
{
    const int own_flags = EMULATED_FLAGS | SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    unsigned slot = ++actions_made % ACTION_SLOTS;
    struct sigaction installed;

    install_handler(action, NULL);
    __sigaction(SAMPLE_SIGNAL, NULL, &installed);
    actions[slot] = *action;
    actions[slot].sa_flags = (action->sa_flags & own_flags) | (installed.sa_flags & ~own_flags);
    actions[slot].sa_restorer = installed.sa_restorer;
    SIGNAL_BITS(&actions[slot].sa_mask) &= ~(SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP));
    action_in_force = slot;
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
    if (old && was_flipped)
        SIGNAL_BITS(&old->sa_mask) ^= SAMPLE_BIT;
    if (action && flips != was_flipped && !is_vfork_child())
        flipped_masks ^= SIGNAL_BIT(number);
    return 0;
}

/* For the handlers that were set before must_block held for them. */
static void block_in_other_handlers(void)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        /* glibc keeps the two signals below SIGRTMIN for itself, and refuses them. */
        if (number == SAMPLE_SIGNAL || number == __SIGRTMIN || number == __SIGRTMIN + 1 ||
            __sigaction(number, NULL, &action) != 0 || !is_handler(&action) ||
            (SIGNAL_BITS(&action.sa_mask) & SAMPLE_BIT))
            continue;
        SIGNAL_BITS(&action.sa_mask) |= flipped_masks & SIGNAL_BIT(number) ? SAMPLE_BIT : 0;
        if (!must_block(&action))
            continue;
        SIGNAL_BITS(&action.sa_mask) |= SAMPLE_BIT;
        __sigaction(number, &action, NULL);
        flipped_masks ^= SIGNAL_BIT(number);
    }
}

static void change_own(const struct sigaction *action)
{
    bool was_handled = signal_action_is_handled();

    set_program_action(action);
    if (!is_handler(action))
        signal_mask_discard_deferred();
    else if (!was_handled && flipped_masks)
        block_in_other_handlers();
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
        change_own(action);
    if (old)
        *old = before;
    return 0;
}

void signal_action_forward(int number, siginfo_t *info, void *context)
{
    if (signal_mask_defer(info, context))
        return;
    struct sigaction action = actions[action_in_force];
    if (!is_handler(&action)) {
        signal_mask_note_ignored(thread_current, context);
        return;
    }
    if (action.sa_flags & SA_RESETHAND) {
        struct sigaction reset = action;
        reset.sa_handler = SIG_DFL;
        set_program_action(&reset);
    }
    struct mask_view view = signal_mask_enter_handler(
        context, SIGNAL_BITS(&action.sa_mask) | (action.sa_flags & SA_NODEFER ? 0 : SAMPLE_BIT));
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
    signal_mask_leave_handler(view);
}

void signal_action_spare_alternate_stacks(void)
{
    if (!atomic_exchange(&spares_alternate_stacks, true))
        block_in_other_handlers();
}
