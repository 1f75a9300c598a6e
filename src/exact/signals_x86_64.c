#include "exact/signals.h"

#include "exact/dispatch.h"
#include "exact/engine.h"
#include "exact/glue.h"
#include "exact/origin.h"
#include "exact/recover.h"
#include "runtime/sampler/signal_set.h"

#include <errno.h>
#include <string.h>

enum { THUNKS_MOST = 4096, HANDLER_FLAGS = 0x202 };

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
    static const uint8_t code[] = {
        0x48,
        0x8d,
        0x0d,
        offsetof(struct thunk, action) - 7,
        0,
        0,
        0, /* lea action(%rip), %rcx */
        0xff,
        0x25,
        offsetof(struct thunk, on_signal) - 13,
        0,
        0,
        0, /* jmp *on_signal(%rip) */
    };

    for (size_t i = 0; i < thunk_count; i++)
        if (memcmp(&thunks[i].action, action, sizeof *action) == 0)
            return &thunks[i];
    if (!thunks)
        thunks = mapped_or_null(SYSCALL(mmap, NULL, THUNKS_MOST * sizeof *thunks,
                                        PROT_READ | PROT_WRITE | PROT_EXEC,
                                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    if (!thunks || thunk_count == THUNKS_MOST)
        return NULL;
    struct thunk *thunk = &thunks[thunk_count++];
    memcpy(thunk->code, code, sizeof code);
    thunk->on_signal = glue_on_signal;
    thunk->action = *action;
    return thunk;
}

/* The sampler's handler stays native. Returns whether the action was changed. */
static bool wrap(struct action *action)
{
    if (action->handler == (uintptr_t)SIG_DFL || action->handler == (uintptr_t)SIG_IGN ||
        action->handler == (uintptr_t)sampler_on_signal || thunk_at(action->handler))
        return false;
    const struct thunk *thunk = thunk_for(action);
    if (!thunk)
        return false;
    action->handler = (uintptr_t)thunk->code;
    action->mask = ~0UL;
    return true;
}

void signals_wrap_all(void)
{
    for (int number = 1; number < NSIG; number++) {
        struct action action = {0};
        if (SYSCALL(rt_sigaction, number, NULL, &action, sizeof action.mask) == 0 && wrap(&action))
            SYSCALL(rt_sigaction, number, &action, NULL, sizeof action.mask);
    }
}

long signals_change_action(int number, uintptr_t action, uintptr_t old, size_t mask_size)
{
    struct action wanted;

    if (action && read_memory(&wanted, action, sizeof wanted) != sizeof wanted)
        return -EFAULT;
    if (action)
        wrap(&wanted);
    long result = SYSCALL(rt_sigaction, number, action ? &wanted : NULL, old, mask_size);
    struct action *before = (struct action *)old;
    if (result == 0 && before && thunk_at(before->handler)) {
        before->mask =
            thunk_at(before->handler)->action.mask & ~(SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP));
        before->handler = signals_behind_thunk(before->handler);
    }
    return result;
}

static unsigned long handler_mask(int number, const ucontext_t *interrupted,
                                  const struct action *action)
{
    return SIGNAL_BITS(&interrupted->uc_sigmask) | action->mask |
           (action->flags & SA_NODEFER ? 0 : SIGNAL_BIT(number));
}

bool signal_is_translated(int number, siginfo_t *info, ucontext_t *interrupted,
                          const struct action *action)
{
    (void)info;
    if (recover_is_translated(interrupted))
        return true;
    change_real_mask(SIG_SETMASK, handler_mask(number, interrupted, action));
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
    recover_and_settle(interrupted, context);
    if (names_pc)
        info->si_addr = (void *)*pc;
    for (enum reg reg = 0; reg < REGISTERS; reg++)
        context->registers[reg] = (uint64_t)*interrupted_register(interrupted, reg);
    context->registers[RAX] = 0;
    context->registers[RDI] = (uint64_t)number;
    context->registers[RSI] = (uintptr_t)info;
    context->registers[RDX] = (uintptr_t)interrupted;
    context->registers[RSP] = (uintptr_t)interrupted - sizeof(void *);
    context->flags = HANDLER_FLAGS;
    context->signal_mask = handler_mask(number, interrupted, action);
    dispatch_to(context, (struct target){action->handler, 0});
    engine_unlock();
}
