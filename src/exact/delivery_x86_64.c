#include "exact/delivery.h"

#include "exact/dispatch.h"
#include "exact/engine.h"
#include "exact/glue.h"
#include "exact/recover.h"
#include "exact/signals.h"
#include "runtime/core/thread.h"
#include "runtime/sampler/signal_set.h"

enum { HANDLER_FLAGS = 0x202, TRAP_FLAG = 0x100 };

/* A word of a signal's frame that the kernel leaves alone: the interrupted pc, if it was muted. */
#define MUTED_PC(frame) ((frame)->uc_mcontext.__reserved1[0])

struct arrival {
    int number;
    ucontext_t *frame;
    const struct kernel_action *action;
};

/* The kernel's context ends with the first word of the mask. */
static siginfo_t *info_of(ucontext_t *frame)
{
    return (siginfo_t *)((char *)&frame->uc_sigmask + sizeof(uint64_t));
}

struct target delivery_return_target(const ucontext_t *frame)
{
    uintptr_t pc = (uintptr_t)frame->uc_mcontext.gregs[REG_RIP];

    return (struct target){pc, MUTED_PC(frame) == pc ? KEY_MUTED : 0};
}

/* The signal that had arrived just before, if this one caught it on its way from its thunk. The
 * kernel piles up the frames of all that are pending. */
static bool find_earlier(const ucontext_t *frame, struct arrival *earlier)
{
    const greg_t *registers = frame->uc_mcontext.gregs;
    uintptr_t pc = (uintptr_t)registers[REG_RIP];
    greg_t its_frame = registers[REG_RSP] + (greg_t)sizeof(void *);
    bool is_in_glue = pc >= (uintptr_t)glue_on_signal && pc < (uintptr_t)glue_signal_blocked;

    *earlier = (struct arrival){
        (int)registers[is_in_glue ? REG_R8 : REG_RDI], (ucontext_t *)its_frame,
        is_in_glue ? (const struct kernel_action *)registers[REG_R9] : signals_action_at(pc)};
    return earlier->action && (registers[REG_RDX] == its_frame ||
                               (is_in_glue && pc >= (uintptr_t)glue_signal_from_kernel));
}

static bool is_translated(const ucontext_t *frame)
{
    for (struct arrival earlier; find_earlier(frame, &earlier);)
        frame = earlier.frame;
    return recover_is_translated(frame);
}

/* The signal comes again, uncaught, with the program's own registers in place for a core file. */
static _Noreturn void die_of(int number, ucontext_t *frame)
{
    const struct kernel_action uncaught = {0};
    long pid = SYSCALL(getpid), tid = SYSCALL(gettid);

    SYSCALL(rt_sigaction, number, &uncaught, NULL, sizeof uncaught.mask);
    if (SYSCALL(rt_tgsigqueueinfo, pid, tid, number, info_of(frame)) != 0)
        SYSCALL(kill, pid, number);
    SIGNAL_BITS(&frame->uc_sigmask) &= ~SIGNAL_BIT(number);
    glue_sigreturn(frame);
}

static unsigned long blocked_for(struct arrival arrival)
{
    /* Around a masked wait the sampling signal is blocked only for sonde's sake. */
    unsigned long own = thread_current && thread_current->sampler.masked_call.mask ? SAMPLE_BIT : 0;

    return (SIGNAL_BITS(&arrival.frame->uc_sigmask) & ~own) | arrival.action->mask |
           (arrival.action->flags & SA_NODEFER ? 0 : SIGNAL_BIT(arrival.number));
}

/* The kernel's mask is right even in a call like sigsuspend, but for the bit that a thunk adds. */
static unsigned long handler_mask(struct arrival arrival, unsigned long in_force)
{
    return (in_force & ~SAMPLE_BIT) | (blocked_for(arrival) & SAMPLE_BIT);
}

siginfo_t *signal_arrive(int number, ucontext_t *frame, const struct kernel_action *action,
                         unsigned long mask)
{
    mask = handler_mask((struct arrival){number, frame, action}, mask);
    if (is_translated(frame))
        glue_enter_handler(number, frame, action, mask);
    if (action->handler == SIG_DFL)
        die_of(number, frame);
    change_real_mask(SIG_SETMASK, mask);
    return info_of(frame);
}

void delivery_take_over(int number, ucontext_t *frame, struct kernel_action *action)
{
    signals_unwrap(action);
    if (action->handler != SIG_IGN && !glue_context_if_translated() && is_translated(frame))
        glue_enter_handler(number, frame, action,
                           blocked_for((struct arrival){number, frame, action}));
}

static void set_arguments(greg_t *registers, struct arrival arrival)
{
    registers[REG_RAX] = 0;
    registers[REG_RDI] = arrival.number;
    registers[REG_RSI] = (greg_t)info_of(arrival.frame);
    registers[REG_RDX] = (greg_t)arrival.frame;
    registers[REG_RSP] = (greg_t)arrival.frame - (greg_t)sizeof(void *);
    registers[REG_RIP] = (greg_t)arrival.action->handler;
}

/* Makes the frame what it would be natively; the frame of a signal that came earlier first. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the signals that arrived together */
static void settle(struct context *context, struct arrival arrival)
{
    ucontext_t *frame = arrival.frame;
    siginfo_t *info = info_of(frame);
    greg_t *pc = &frame->uc_mcontext.gregs[REG_RIP];
    int number = arrival.number;
    bool names_pc =
        (number == SIGILL || number == SIGFPE || number == SIGTRAP || number == SIGSYS) &&
        (greg_t)info->si_addr == *pc;
    struct target at = {0};
    struct arrival earlier;

    if (find_earlier(frame, &earlier)) {
        settle(context, earlier);
        set_arguments(frame->uc_mcontext.gregs, earlier);
        SIGNAL_BITS(&frame->uc_sigmask) = handler_mask(earlier, SIGNAL_BITS(&frame->uc_sigmask));
    } else {
        at = recover_and_settle(frame, context);
    }
    MUTED_PC(frame) = at.key & KEY_MUTED ? at.address : 0;
    if (names_pc)
        info->si_addr = (void *)*pc;
    if (arrival.action->handler == SIG_DFL) {
        dispatch_ending(context, true);
        engine_unlock();
        die_of(number, frame);
    }
    if (arrival.action->flags & SA_RESETHAND)
        signals_wrap(number);
}

void signal_enter_handler(int number, ucontext_t *frame, const struct kernel_action *action,
                          unsigned long mask)
{
    struct context *context = glue_own_context();
    struct arrival arrival = {number, frame, action};

    engine_lock();
    settle(context, arrival);
    ucontext_t entry = {.uc_mcontext = frame->uc_mcontext};
    set_arguments(entry.uc_mcontext.gregs, arrival);
    for (enum reg reg = 0; reg < REGISTERS; reg++)
        context->registers[reg] = (uint64_t)*interrupted_register(&entry, reg);
    context->flags = HANDLER_FLAGS;
    context->signal_mask = mask;
    /* A program that steps itself would trap at each added instruction, and never get on. */
    if (frame->uc_mcontext.gregs[REG_EFL] & TRAP_FLAG)
        dispatch_natively(context, (uintptr_t)action->handler, EXACT_BAD_CODE);
    else
        dispatch_to(context, (struct target){(uintptr_t)action->handler, 0});
    engine_unlock();
}
