#include "exact/signals.h"

#include "exact/dispatch.h"
#include "exact/engine.h"
#include "exact/glue.h"
#include "exact/origin.h"
#include "exact/recover.h"
#include "runtime/sampler/signal_set.h"

#include <errno.h>
#include <string.h>

enum { THUNKS_MOST = 4096, HANDLER_FLAGS = 0x202, HAS_RESTORER = 0x04000000 };

/* A word of a signal's frame that the kernel leaves alone: the interrupted pc, if it was muted. */
#define MUTED_PC(frame) ((frame)->uc_mcontext.__reserved1[0])

/* As rt_sigaction takes it. */
struct action {
    uintptr_t handler;
    unsigned long flags;
    uintptr_t restorer;
    unsigned long mask;
};

/* Each handler has its own, so one that the program saves and installs again stays right. */
struct thunk {
    uint8_t code[16];
    void (*on_signal)(void);
    struct action action;
};

static struct thunk *thunks;
static size_t thunk_count;

static struct thunk *thunk_at(uintptr_t address)
{
    size_t offset = address - (uintptr_t)thunks;

    return offset < thunk_count * sizeof *thunks ? &thunks[offset / sizeof *thunks] : NULL;
}

uintptr_t signals_behind_thunk(uintptr_t address)
{
    return thunk_at(address) ? thunk_at(address)->action.handler : address;
}

static struct thunk *thunk_for(const struct action *action)
{
    /* clang-format off */
    static const uint8_t code[] = {
        0x48, 0x8d, 0x0d, offsetof(struct thunk, action) - 7, 0, 0, 0, /* lea action(%rip), %rcx */
        0xff, 0x25, offsetof(struct thunk, on_signal) - 13, 0, 0, 0,   /* jmp *on_signal(%rip) */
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

static bool is_default(const struct action *action)
{
    return action->handler == (uintptr_t)SIG_DFL;
}

/* The sampler's handler stays native. Returns whether the action was changed. */
static bool wrap(int number, struct action *action)
{
    if ((is_default(action) && !catches_default(number)) || action->handler == (uintptr_t)SIG_IGN ||
        action->handler == (uintptr_t)sampler_on_signal || thunk_at(action->handler))
        return false;
    const struct thunk *thunk = thunk_for(action);
    if (!thunk)
        return false;
    if (is_default(action))
        action->flags = SA_SIGINFO | SA_ONSTACK | HAS_RESTORER;
    action->handler = (uintptr_t)thunk->code;
    action->mask = ~0UL;
    return true;
}

/* What the program would have been told. */
static void unwrap(struct action *action)
{
    const struct thunk *thunk = thunk_at(action->handler);

    if (!thunk)
        return;
    if (is_default(&thunk->action))
        action->flags = thunk->action.flags;
    action->handler = thunk->action.handler;
    action->mask = thunk->action.mask & ~(SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP));
}

static void wrap_installed(int number)
{
    struct action action = {0};

    if (SYSCALL(rt_sigaction, number, NULL, &action, sizeof action.mask) == 0 &&
        wrap(number, &action))
        SYSCALL(rt_sigaction, number, &action, NULL, sizeof action.mask);
}

void signals_wrap_all(void)
{
    for (int number = 1; number < NSIG; number++)
        wrap_installed(number);
}

long signals_change_action(int number, uintptr_t action, uintptr_t old, size_t mask_size)
{
    struct action wanted;

    if (action && read_memory(&wanted, action, sizeof wanted) != sizeof wanted)
        return -EFAULT;
    if (action)
        wrap(number, &wanted);
    long result = SYSCALL(rt_sigaction, number, action ? &wanted : NULL, old, mask_size);
    if (result == 0 && old)
        unwrap((struct action *)old);
    return result;
}

struct target signals_return_target(const ucontext_t *frame)
{
    uintptr_t pc = (uintptr_t)frame->uc_mcontext.gregs[REG_RIP];

    return (struct target){pc, MUTED_PC(frame) == pc ? KEY_MUTED : 0};
}

static unsigned long handler_mask(int number, unsigned long before, const struct action *action)
{
    return before | action->mask | (action->flags & SA_NODEFER ? 0 : SIGNAL_BIT(number));
}

/* In a call like sigsuspend, the frame holds the mask from before the call. */
static unsigned long mask_when_interrupted(struct context *context, const ucontext_t *interrupted)
{
    const greg_t *registers = interrupted->uc_mcontext.gregs;

    if ((uintptr_t)registers[REG_RIP] != context->wait_pc || registers[REG_RAX] != -EINTR)
        return SIGNAL_BITS(&interrupted->uc_sigmask);
    context->wait_pc = 0;
    return context->wait_mask;
}

/* The signal comes again, uncaught, with the program's own registers in place for a core file. */
static _Noreturn void die_of(int number, const siginfo_t *info, ucontext_t *interrupted)
{
    const struct action uncaught = {0};
    long pid = SYSCALL(getpid), tid = SYSCALL(gettid);

    SYSCALL(rt_sigaction, number, &uncaught, NULL, sizeof uncaught.mask);
    if (SYSCALL(rt_tgsigqueueinfo, pid, tid, number, info) != 0)
        SYSCALL(kill, pid, number);
    SIGNAL_BITS(&interrupted->uc_sigmask) &= ~SIGNAL_BIT(number);
    glue_sigreturn(interrupted);
}

bool signal_is_translated(int number, siginfo_t *info, ucontext_t *interrupted,
                          const struct action *action)
{
    if (recover_is_translated(interrupted))
        return true;
    if (is_default(action))
        die_of(number, info, interrupted);
    change_real_mask(SIG_SETMASK,
                     handler_mask(number, SIGNAL_BITS(&interrupted->uc_sigmask), action));
    return false;
}

void signal_enter_handler(int number, siginfo_t *info, ucontext_t *interrupted,
                          const struct action *action)
{
    struct context *context = glue_own_context();
    greg_t *pc = &interrupted->uc_mcontext.gregs[REG_RIP];
    bool names_pc =
        (number == SIGILL || number == SIGFPE || number == SIGTRAP || number == SIGSYS) &&
        (greg_t)info->si_addr == *pc;

    engine_lock();
    struct target at = recover_and_settle(interrupted, context);
    MUTED_PC(interrupted) = at.key & KEY_MUTED ? at.address : 0;
    if (names_pc)
        info->si_addr = (void *)*pc;
    if (is_default(action)) {
        dispatch_ending(context, true);
        engine_unlock();
        die_of(number, info, interrupted);
    }
    if (action->flags & SA_RESETHAND)
        wrap_installed(number);
    for (enum reg reg = 0; reg < REGISTERS; reg++)
        context->registers[reg] = (uint64_t)*interrupted_register(interrupted, reg);
    context->registers[RAX] = 0;
    context->registers[RDI] = (uint64_t)number;
    context->registers[RSI] = (uintptr_t)info;
    context->registers[RDX] = (uintptr_t)interrupted;
    context->registers[RSP] = (uintptr_t)interrupted - sizeof(void *);
    context->flags = HANDLER_FLAGS;
    context->signal_mask =
        handler_mask(number, mask_when_interrupted(context, interrupted), action);
    dispatch_to(context, (struct target){action->handler, 0});
    engine_unlock();
}
