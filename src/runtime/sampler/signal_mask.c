#include "runtime/sampler/signal_mask.h"

#include "runtime/sampler/signal_action.h"
#include "runtime/sampler/signal_set.h"

#include <errno.h>

void signal_mask_adopt(struct thread *thread)
{
    /* Asked first, since a pending signal is delivered the moment that it is unblocked. */
    thread->known_mask = change_real_mask(SIG_BLOCK, 0);
    if (thread->known_mask & SAMPLE_BIT) {
        thread->blocks_signal = true;
        change_real_mask(SIG_UNBLOCK, SAMPLE_BIT);
    }
}

void signal_mask_release(struct thread *thread)
{
    if (thread->blocks_signal && thread->guest_tid != SYSCALL(gettid))
        change_real_mask(SIG_BLOCK, SAMPLE_BIT);
}

/* The child of a vfork, and a bare thread, find the state of the thread that made them. Such a
 * guest gets the real mask that it should have inherited, and from then on is left alone. */
static bool is_own(struct thread *thread)
{
    int tid = (int)SYSCALL(gettid);

    if (tid == thread->tid)
        return true;
    signal_mask_release(thread);
    thread->guest_tid = tid;
    return false;
}

int signal_mask_change(int (*real)(int, const sigset_t *, sigset_t *), int how, const sigset_t *set,
                       sigset_t *old)
{
    struct thread *thread = thread_current;
    bool is_named = set && (SIGNAL_BITS(set) & SAMPLE_BIT);

    if (!thread || (!is_named && !thread->blocks_signal) || !is_own(thread))
        return real(how, set, old);
    bool blocked = thread->blocks_signal;
    sigset_t passed = set ? *set : (sigset_t){0};
    if (set && (is_named || how == SIG_SETMASK))
        thread->blocks_signal = is_named && how != SIG_UNBLOCK;
    if (how != SIG_UNBLOCK)
        SIGNAL_BITS(&passed) &= ~SAMPLE_BIT;

    int result = real(how, set ? &passed : NULL, old);
    if (result != 0)
        thread->blocks_signal = blocked;
    else if (old && blocked)
        SIGNAL_BITS(old) |= SAMPLE_BIT;
    if (set && thread->blocks_signal)
        thread->known_mask = change_real_mask(SIG_BLOCK, 0);
    return result;
}

bool signal_mask_begin_wait(const sigset_t *mask)
{
    struct thread *thread = thread_current;

    if (!thread || !thread->blocks_signal || !mask || !signal_action_is_handled() ||
        (SIGNAL_BITS(mask) & SAMPLE_BIT) || !is_own(thread))
        return false;
    signal_mask_release(thread);
    thread->sampler.has_ended_wait = false;
    return true;
}

bool signal_mask_must_wait_again(int result)
{
    struct thread *thread = thread_current;

    if (!thread)
        return false;
    bool was_sample = result < 0 && errno == EINTR && thread->sampler.has_ended_wait;
    thread->sampler.has_ended_wait = false;
    if (!was_sample)
        signal_mask_adopt(thread);
    return was_sample;
}

/* The thread then really blocks the signal, and is not sampled until the program takes it. */
bool signal_mask_defer(siginfo_t *info, ucontext_t *context)
{
    struct thread *thread = thread_current;

    /* If the mask to come back to blocks it, a call like sigsuspend has let it in. */
    if (!thread || !thread->blocks_signal || (SIGNAL_BITS(&context->uc_sigmask) & SAMPLE_BIT) ||
        !is_own(thread))
        return false;
    /* Other signals were unblocked unseen, by siglongjmp or by Go's raw calls: so was this one. */
    if (thread->known_mask & ~SAMPLE_BIT & ~SIGNAL_BITS(&context->uc_sigmask))
        return false;
    SIGNAL_BITS(&context->uc_sigmask) |= SAMPLE_BIT;
    if (info->si_code == SI_TKILL)
        SYSCALL(rt_tgsigqueueinfo, SYSCALL(getpid), thread->tid, SAMPLE_SIGNAL, info);
    else /* to the process; only under its own id may a thread keep the sender's details */
        SYSCALL(rt_sigqueueinfo, thread->tid, SAMPLE_SIGNAL, info);
    return true;
}
