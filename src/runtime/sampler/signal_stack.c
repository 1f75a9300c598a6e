#include "runtime/sampler/signal_stack.h"

#include "common/base/syscall.h"
#include "runtime/sampler/signal_action.h"
#include "runtime/sampler/signal_set.h"

#include <errno.h>
#include <sys/auxv.h>

enum {
    /* What sonde's handler needs beside the kernel's frame, when it also reads counters. */
    HANDLER_BYTES = 12 * 1024,
    /* Less may not hold a handler of the program's with sonde's on top of it. */
    ROOMY_BYTES = 32 * 1024,
};

static stack_t own_stack(const struct thread *thread)
{
    return (stack_t){.ss_sp = thread->signal_stack, .ss_size = thread->signal_stack_size};
}

static size_t frame_bytes(void)
{
    int saved_errno = errno;
    size_t size = getauxval(AT_MINSIGSTKSZ);

    errno = saved_errno;
    return size ? size : 4096;
}

bool signal_stack_suits(const stack_t *stack)
{
    return (stack->ss_flags & SS_DISABLE) || stack->ss_size >= ROOMY_BYTES;
}

void signal_stack_install(struct thread *thread)
{
    stack_t own = own_stack(thread), before = {.ss_flags = SS_DISABLE};

    SYSCALL(sigaltstack, &own, &before);
    if (!(before.ss_flags & SS_DISABLE))
        SYSCALL(sigaltstack, &before, NULL);
}

bool signal_stack_remove(struct thread *thread)
{
    stack_t before = {0};

    if (SYSCALL(sigaltstack, &(stack_t){.ss_flags = SS_DISABLE}, &before) != 0)
        return false;
    if (!(before.ss_flags & SS_DISABLE) && before.ss_sp != thread->signal_stack)
        SYSCALL(sigaltstack, &before, NULL);
    else if (thread->small_stack.ss_sp)
        SYSCALL(sigaltstack, &thread->small_stack, NULL);
    return true;
}

static int change_stack(struct thread *thread, int (*real)(const stack_t *, stack_t *),
                        const stack_t *stack, stack_t *old)
{
    stack_t wanted = stack ? *stack : (stack_t){0};
    int result = real(stack, old);
    if (result != 0)
        return result;
    if (old && old->ss_sp == thread->signal_stack)
        *old = thread->small_stack.ss_sp ? (stack_t){thread->small_stack.ss_sp, old->ss_flags,
                                                     thread->small_stack.ss_size}
                                         : (stack_t){.ss_flags = SS_DISABLE};
    if (!stack || thread->tid != SYSCALL(gettid))
        return 0;

    bool is_off = wanted.ss_flags & SS_DISABLE;
    bool is_too_small = !is_off && wanted.ss_size < frame_bytes() + HANDLER_BYTES;
    thread->small_stack = is_too_small ? wanted : (stack_t){0};
    if (is_off || is_too_small) {
        stack_t own = own_stack(thread);
        own.ss_flags = is_off ? 0 : wanted.ss_flags;
        SYSCALL(sigaltstack, &own, NULL);
    } else if (wanted.ss_size < ROOMY_BYTES + 2 * frame_bytes()) {
        signal_action_spare_alternate_stacks();
    }
    return 0;
}

int signal_stack_change(int (*real)(const stack_t *, stack_t *), const stack_t *stack, stack_t *old)
{
    struct thread *thread = thread_current;

    if (!thread)
        return real(stack, old);
    /* No sample may come while a stack that is too small for it is in force. */
    bool was_blocked = change_real_mask(SIG_BLOCK, SAMPLE_BIT) & SAMPLE_BIT;
    int result = change_stack(thread, real, stack, old);
    if (!was_blocked)
        change_real_mask(SIG_UNBLOCK, SAMPLE_BIT);
    return result;
}
