#include "runtime/sampler/masked_wait.h"

#include "runtime/sampler/context_x86_64.h"
#include "runtime/sampler/signal_set.h"

#include <pthread.h>

void masked_wait_begin(struct masked_wait *wait)
{
    wait->thread = wait->call.mask ? recorded_thread() : NULL;
    if (!wait->thread)
        return;
    /* glibc before 2.41 ends a cancellation point by waiting for a cancellation signal that is on
     * its way, which would be blocked. It does not where cancellation is asynchronous anyway. */
    if (wait->is_cancellation_point)
        /* NOLINTNEXTLINE(cert-pos47-c,concurrency-thread-canceltype-asynchronous) */
        pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, &wait->cancel_type);
    wait->outer = wait->thread->sampler.masked_call;
    wait->thread->sampler.masked_call = wait->call;
    wait->was_blocked = change_real_mask(SIG_BLOCK, SAMPLE_BIT) & SAMPLE_BIT;
}

void masked_wait_end(const struct masked_wait *wait)
{
    if (!wait->thread)
        return;
    struct sampler *sampler = &wait->thread->sampler;

    if (wait->is_cancellation_point)
        pthread_setcanceltype(wait->cancel_type, &(int){0});
    sampler->held_back_in = wait->function;
    if (!wait->was_blocked)
        change_real_mask(SIG_UNBLOCK, SAMPLE_BIT);
    sampler->held_back_in = 0;
    sampler->masked_call = wait->outer;
}

const sigset_t *masked_wait_mask_of(long number, const long *arguments)
{
    uintptr_t mask_and_size = (uintptr_t)arguments[5];

    switch (number) {
    case SYS_rt_sigsuspend:
        return (const sigset_t *)arguments[0];
    case SYS_ppoll:
        return (const sigset_t *)arguments[3];
    case SYS_pselect6:
        return mask_and_size &&
                       memory_readable(&(struct memory){0}, mask_and_size, sizeof(uintptr_t))
                   ? (const sigset_t *)memory_word(mask_and_size)
                   : NULL;
    default:
        return (const sigset_t *)arguments[4];
    }
}

void masked_wait_resume(const struct thread *thread, ucontext_t *context)
{
    const struct masked_call call = thread->sampler.masked_call;
    const greg_t *r = context->uc_mcontext.gregs;
    const long arguments[] = {r[REG_RDI], r[REG_RSI], r[REG_RDX], r[REG_R10], r[REG_R8], r[REG_R9]};
    unsigned long outside = SIGNAL_BITS(&context->uc_sigmask), pending = 0;

    /* The call's number is gone, and `call` may be one that was left by a jump. */
    if (!(outside & SAMPLE_BIT) || !call.mask || !context_was_interrupted(context) ||
        masked_wait_mask_of(call.number, arguments) != call.mask ||
        !memory_readable(&(struct memory){0}, (uintptr_t)call.mask, sizeof pending))
        return;
    /* A signal that both masks let in ends the wait by right, and comes as this handler returns. */
    SYSCALL(rt_sigpending, &pending, sizeof pending);
    if (!(pending & ~outside & ~SIGNAL_BITS(call.mask)))
        context_restart_call(context, call.number);
}
