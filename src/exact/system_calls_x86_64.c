#include "exact/system_calls.h"

#include "common/base/syscall.h"
#include "exact/blocks.h"
#include "exact/delivery.h"
#include "exact/dispatch.h"
#include "exact/engine.h"
#include "exact/executable.h"
#include "exact/glue.h"
#include "exact/sequences.h"
#include "exact/signals.h"
#include "runtime/core/recording.h"

#include <asm/prctl.h>
#include <linux/sched.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/rseq.h>

enum { SYSCALL_BYTES = 2 };

typedef void handler(struct context *context, struct target at);

static long call_as_asked(const struct context *context)
{
    const uint64_t *r = context->registers;

    return direct_syscall((long)r[RAX], (long)r[RDI], (long)r[RSI], (long)r[RDX], (long)r[R10],
                          (long)r[R8], (long)r[R9]);
}

static void go_past(struct context *context, struct target at, long result)
{
    at.address += SYSCALL_BYTES;
    context->registers[RAX] = (uint64_t)result;
    context->registers[RCX] = at.address;
    context->registers[R11] = context->flags;
    dispatch_to(context, at);
}

/* For a call that needs the program's own signal mask or stack. */
static void go_ahead(struct context *context, struct target at, unsigned key)
{
    dispatch_to(context, (struct target){at.address, at.key | KEY_FORCED | key});
}

static void on_sigaction(struct context *context, struct target at)
{
    const uint64_t *r = context->registers;

    go_past(context, at, signals_change_action((int)r[RDI], r[RSI], r[RDX], r[R10]));
}

static void on_sigreturn(struct context *context, struct target at)
{
    ucontext_t *frame = (ucontext_t *)context->registers[RSP];

    (void)at;
    dispatch_to(context, delivery_return_target(frame));
    frame->uc_mcontext.gregs[REG_RIP] = (greg_t)context->destination;
    engine_unlock();
    glue_sigreturn(frame);
}

/* The lock is held across the call, so no thread copies code that is about to go. */
static void on_memory_call(struct context *context, struct target at)
{
    const uint64_t *r = context->registers;
    bool protects = r[RAX] == SYS_mprotect || r[RAX] == SYS_pkey_mprotect;
    bool is_writable_code = (r[RDX] & PROT_WRITE) && (r[RDX] & PROT_EXEC);
    long result = call_as_asked(context);

    /* sonde patches libc while other threads run it, and closes it again at once. */
    if (protects && (r[RDX] & PROT_EXEC) && origin_of(at.address)->kind == ORIGIN_SONDE) {
        if (!is_writable_code)
            blocks_kill_patched(r[RDI]);
    } else if (result >= 0 && (r[RAX] != SYS_mmap || (r[R10] & MAP_FIXED)))
        blocks_on_change(r[RDI], r[RSI],
                         !protects          ? MEMORY_GONE
                         : is_writable_code ? MEMORY_WRITABLE_CODE
                                            : MEMORY_PROTECTED);
    if (result >= 0 && (protects || r[RAX] == SYS_mmap) && (r[RDX] & PROT_EXEC))
        executable_add(protects ? r[RDI] : (uintptr_t)result, r[RSI]);
    go_past(context, at, result);
}

static void on_rseq(struct context *context, struct target at)
{
    const uint64_t *r = context->registers;
    long result = call_as_asked(context);

    if (result == 0)
        sequences_use_area(context, r[RDX] & RSEQ_FLAG_UNREGISTER ? 0 : r[RDI], (uint32_t)r[R10]);
    go_past(context, at, result);
}

static void on_arch_prctl(struct context *context, struct target at)
{
    int operation = (int)context->registers[RDI];

    if (operation == ARCH_SET_FS)
        engine_note_thread_pointer(context->registers[RSI]);
    if (operation != ARCH_SET_GS && operation != ARCH_GET_GS) {
        go_ahead(context, at, 0);
        return;
    }
    dispatch_natively(context, at.address, EXACT_USES_GS);
}

static void on_exit_thread(struct context *context, struct target at)
{
    if (!engine.observer && SYSCALL(gettid) != context->tid) { /* the context may be borrowed */
        go_ahead(context, at, 0);
        return;
    }
    dispatch_harvest(context);
    engine_unlock();
    glue_exit_thread();
}

/* A call after which the image may be no more. */
static void on_ending(struct context *context, struct target at)
{
    dispatch_ending(context, context->registers[RAX] == SYS_exit_group);
    go_ahead(context, at, 0);
}

/* No handler can keep the counts of a process that sends itself SIGKILL. */
static void on_kill(struct context *context, struct target at)
{
    const uint64_t *r = context->registers;
    int number = (int)(r[RAX] == SYS_tgkill ? r[RDX] : r[RSI]), pid = (int)r[RDI];

    if (number == SIGKILL && (pid == 0 || pid == SYSCALL(getpid)))
        dispatch_ending(context, true);
    go_ahead(context, at, 0);
}

/* A running thread stops within microseconds. Any other stops before its next instruction, however
 * long that takes, so the wait has an end. */
static void await_stop(long thread)
{
    enum { TRIES = 20, PAUSE_NS = 50000 };
    unsigned long unused = 0;

    for (int i = 0; i < TRIES && SYSCALL(ptrace, PTRACE_GETEVENTMSG, thread, 0, &unused) < 0; i++)
        SYSCALL(nanosleep, &(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
}

/* A tracer may share its tracee's memory, as LeakSanitizer's does. It holds the lock while it stops
 * a thread, or else that thread might keep it. */
static void on_ptrace(struct context *context, struct target at)
{
    const uint64_t *r = context->registers;

    if (r[RDI] != PTRACE_ATTACH && r[RDI] != PTRACE_INTERRUPT) {
        go_ahead(context, at, 0);
        return;
    }
    long result = call_as_asked(context);
    if (result == 0) {
        engine_expect_stops();
        await_stop((long)r[RSI]);
    }
    go_past(context, at, result);
}

static uint64_t clone_flags(const struct context *context)
{
    uint64_t flags = 0;

    switch (context->registers[RAX]) {
    case SYS_vfork:
        return CLONE_VM | CLONE_VFORK;
    case SYS_clone:
        return context->registers[RDI];
    case SYS_clone3:
        read_memory(&flags, context->registers[RDI], sizeof flags);
        return flags;
    default:
        return 0;
    }
}

static uintptr_t clone_thread_pointer(const struct context *context)
{
    const uint64_t *r = context->registers;
    uintptr_t pointer = r[R8];

    if (r[RAX] == SYS_clone3)
        read_memory(&pointer, r[RDI] + offsetof(struct clone_args, tls), sizeof pointer);
    return pointer;
}

void start_child(struct context *child, uintptr_t stack)
{
    /* A child that was given no stack of its own is on the parent's context's. */
    const struct context *parent = glue_own_context();
    bool has_own_stack = stack - (uintptr_t)parent->stack >= sizeof parent->stack;

    if (has_own_stack)
        child->registers[RSP] = stack;
    context_attach(child);
    if (child->is_forked) {
        for (struct context *other = context_list(); other; other = other->next)
            other->is_taken = other == child;
        engine.observer->forked();
        engine_unlock();
    }
    engine_lock();
    go_past(child, (struct target){child->pc, 0}, 0);
    engine_unlock();
}

static void prepare_child(struct context *child, const struct context *parent, struct target at,
                          uint64_t flags)
{
    memcpy(child->registers, parent->registers, sizeof child->registers);
    memcpy(child->vectors, parent->vectors, sizeof child->vectors);
    child->flags = parent->flags;
    child->signal_mask = parent->signal_mask;
    child->pc = at.address;
    child->tid = 0;
    child->starts = 1;
    child->is_forked = !(flags & CLONE_VM);
    if (child->is_forked && parent->descriptor != &parent->no_descriptor)
        child->descriptor = parent->descriptor;
    child->is_guest = !child->is_forked && (parent->is_guest || !(flags & CLONE_THREAD));
}

/* Its child goes on from the same call, with a copy of the caller's stack and thread pointer. */
static bool is_plain_fork(const struct context *context, uint64_t flags)
{
    const uint64_t *r = context->registers;

    return !(flags & (CLONE_VM | CLONE_VFORK | CLONE_SETTLS)) &&
           (r[RAX] == SYS_fork || (r[RAX] == SYS_clone && !r[RSI]));
}

static bool is_every_thread_counted(void)
{
    for (uint32_t i = 0; is_recording() && i < recording.run->event_count; i++)
        if (recording.run->events[i].source == RAW_EVENT_EXACT)
            return true;
    return false;
}

/* Between a start and a stop. A recording counts the children that libc makes, each from its own
 * start; it is told of the others, which it would never see. */
static void clone_from_counted_thread(struct context *context, struct target at, uint64_t flags)
{
    enum origin_kind caller = origin_of(at.address)->kind;
    bool is_recorded = caller != ORIGIN_SONDE && is_every_thread_counted();

    if (is_plain_fork(context, flags)) {
        long result = call_as_asked(context);
        if (result == 0 && is_recorded)
            recording.run->counted_forks++;
        go_past(context, at, result);
    } else if (is_recorded && (flags & CLONE_VM) && (flags & CLONE_VFORK)) {
        go_ahead(context, at, 0); /* the child borrows the context while its parent waits */
    } else {
        if (is_recorded && caller == ORIGIN_PROGRAM)
            recording.run->counted_forks++;
        go_ahead(context, at, KEY_NATIVE_CHILD);
    }
}

/* A fork whose child stays translated holds the lock, so that its copy of the cache is whole. */
static void on_clone(struct context *context, struct target at)
{
    uint64_t flags = clone_flags(context);

    if (!engine.observer) {
        clone_from_counted_thread(context, at, flags);
        return;
    }
    struct context *child = context_take();
    if (!child) {
        engine.observer->trouble(EXACT_NO_MEMORY, at.address);
        go_ahead(context, at, KEY_NATIVE_CHILD);
        return;
    }
    if (flags & CLONE_SETTLS)
        engine_note_thread_pointer(clone_thread_pointer(context));
    prepare_child(child, context, at, flags);
    if (flags & CLONE_VM)
        engine_unlock();
    long result = glue_clone(context, child);
    if (flags & CLONE_VM)
        engine_lock();
    if (result < 0 || !(flags & CLONE_VM) || ((flags & CLONE_VFORK) && child->tid == result))
        child->is_taken = false;
    go_past(context, at, result);
}

static handler *const handlers[] = {
    [SYS_rt_sigaction] = on_sigaction,
    [SYS_rt_sigreturn] = on_sigreturn,
    [SYS_kill] = on_kill,
    [SYS_tgkill] = on_kill,
    [SYS_ptrace] = on_ptrace,
    [SYS_mmap] = on_memory_call,
    [SYS_munmap] = on_memory_call,
    [SYS_mremap] = on_memory_call,
    [SYS_mprotect] = on_memory_call,
    [SYS_pkey_mprotect] = on_memory_call,
    [SYS_arch_prctl] = on_arch_prctl,
    [SYS_rseq] = on_rseq,
    [SYS_clone] = on_clone,
    [SYS_clone3] = on_clone,
    [SYS_fork] = on_clone,
    [SYS_vfork] = on_clone,
    [SYS_exit] = on_exit_thread,
    [SYS_exit_group] = on_ending,
    [SYS_execve] = on_ending,
    [SYS_execveat] = on_ending,
};

enum { HANDLERS = sizeof handlers / sizeof *handlers };

void system_calls_init(void)
{
    for (size_t number = 0; number < HANDLERS; number++)
        engine.tables->is_special_call[number] = handlers[number] != NULL;
}

void system_call_make(struct context *context, struct target at)
{
    uint64_t number = context->registers[RAX];

    if (number < HANDLERS && handlers[number])
        handlers[number](context, at);
    else
        go_ahead(context, at, 0);
}
