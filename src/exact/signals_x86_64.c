#include "exact/signals.h"

#include "exact/engine.h"
#include "exact/glue.h"
#include "exact/origin.h"
#include "runtime/sampler/signal_set.h"

#include <errno.h>
#include <string.h>

enum { THUNKS_MOST = 4096 };

/* Each handler has its own, so one that the program saves and installs again stays right. */
struct thunk {
    uint8_t code[16];
    void (*on_signal)(void);
    struct kernel_action action;
};

static struct thunk *thunks;
static size_t thunk_count;

static struct thunk *thunk_at(uintptr_t address)
{
    size_t offset = address - (uintptr_t)thunks;

    return offset < thunk_count * sizeof *thunks ? &thunks[offset / sizeof *thunks] : NULL;
}

const struct kernel_action *signals_action_at(uintptr_t address)
{
    return thunk_at(address) ? &thunk_at(address)->action : NULL;
}

static struct thunk *thunk_for(const struct kernel_action *action)
{
    /* clang-format off */
    static const uint8_t code[] = {
        0x4c, 0x8d, 0x0d, offsetof(struct thunk, action) - 7, 0, 0, 0, /* lea action(%rip), %r9 */
        0x41, 0x89, 0xf8,                                              /* mov %edi, %r8d */
        0xff, 0x25, offsetof(struct thunk, on_signal) - 16, 0, 0, 0,   /* jmp *on_signal(%rip) */
    };
    /* clang-format on */

    if (!thunks)
        thunks = mapped_or_null(SYSCALL(mmap, NULL, THUNKS_MOST * sizeof *thunks,
                                        PROT_READ | PROT_WRITE | PROT_EXEC,
                                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    if (!thunks)
        return NULL;
    for (size_t i = 0; i < thunk_count; i++)
        if (memcmp(&thunks[i].action, action, sizeof *action) == 0)
            return &thunks[i];
    if (thunk_count == THUNKS_MOST)
        return NULL;
    struct thunk *thunk = &thunks[thunk_count++];
    memcpy(thunk->code, code, sizeof code);
    thunk->on_signal = glue_on_signal;
    thunk->action = *action;
    return thunk;
}

/* When a whole process is counted, a signal that would end it is caught, to keep the counts.
 * The kernel spares process 1 such signals. */
static bool catches_default(int number)
{
    const unsigned long others = SIGNAL_BIT(SIGCHLD) | SIGNAL_BIT(SIGCONT) | SIGNAL_BIT(SIGURG) |
                                 SIGNAL_BIT(SIGWINCH) | SIGNAL_BIT(SIGTSTP) | SIGNAL_BIT(SIGTTIN) |
                                 SIGNAL_BIT(SIGTTOU) | SIGNAL_BIT(SIGSTOP) | SIGNAL_BIT(SIGKILL);

    return engine.observer && number > 0 && number < NSIG && !(SIGNAL_BIT(number) & others) &&
           SYSCALL(getpid) != 1;
}

static bool is_default(const struct kernel_action *action)
{
    return action->handler == SIG_DFL;
}

static bool is_handler(const struct kernel_action *action)
{
    return !is_default(action) && action->handler != SIG_IGN;
}

/* The sampler's handler stays native. */
static bool needs_thunk(int number, const struct kernel_action *action)
{
    if (!is_handler(action))
        return is_default(action) && catches_default(number);
    return (uintptr_t)action->handler != (uintptr_t)sampler_on_signal &&
           !thunk_at((uintptr_t)action->handler);
}

/* Returns whether the action was changed. */
static bool wrap(int number, struct kernel_action *action)
{
    if (!needs_thunk(number, action))
        return false;
    engine.handles_faults |= is_handler(action) && (number == SIGSEGV || number == SIGBUS);
    const struct thunk *thunk = thunk_for(action);
    if (!thunk)
        return false;
    if (is_default(action))
        action->flags = SA_SIGINFO | SA_ONSTACK | HAS_RESTORER;
    action->handler = (sighandler_t)(uintptr_t)thunk->code;
    action->mask |= SAMPLE_BIT; /* a sample could not unwind through the frame yet */
    return true;
}

void signals_unwrap(struct kernel_action *action)
{
    const struct thunk *thunk = thunk_at((uintptr_t)action->handler);

    if (!thunk)
        return;
    if (is_default(&thunk->action))
        action->flags = thunk->action.flags;
    action->handler = thunk->action.handler;
    action->mask = thunk->action.mask & ~(SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP));
}

static struct kernel_action installed_action(int number)
{
    struct kernel_action action = {0};

    SYSCALL(rt_sigaction, number, NULL, &action, sizeof action.mask);
    return action;
}

bool signals_wrap(int number)
{
    struct kernel_action action = installed_action(number);
    bool was_bare = needs_thunk(number, &action);

    if (wrap(number, &action))
        SYSCALL(rt_sigaction, number, &action, NULL, sizeof action.mask);
    return was_bare;
}

bool signals_wrap_all(void)
{
    bool was_any_bare = false;

    for (int number = 1; number < NSIG; number++)
        was_any_bare |= signals_wrap(number);
    return was_any_bare;
}

bool signals_is_handled(int number)
{
    struct kernel_action action = installed_action(number);

    signals_unwrap(&action);
    return is_handler(&action);
}

long signals_change_action(int number, uintptr_t action, uintptr_t old, size_t mask_size)
{
    struct kernel_action wanted;

    if (action && read_memory(&wanted, action, sizeof wanted) != sizeof wanted)
        return -EFAULT;
    if (action)
        wrap(number, &wanted);
    long result = SYSCALL(rt_sigaction, number, action ? &wanted : NULL, old, mask_size);
    if (result == 0 && old)
        signals_unwrap((struct kernel_action *)old);
    return result;
}
