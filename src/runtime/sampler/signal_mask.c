#include "runtime/sampler/signal_mask.h"

#include "runtime/sampler/signal_action.h"
#include "runtime/sampler/signal_set.h"
#include "runtime/sampler/triggers.h"

#include <errno.h>

void signal_mask_adopt(struct thread *thread)
{
    thread->has_deferred = false;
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
    /* It is blocked for the length of a handler, whose return would not be seen. */
    if (!blocked && (change_real_mask(SIG_BLOCK, 0) & SAMPLE_BIT))
        return real(how, set, old);
    sigset_t passed = set ? *set : (sigset_t){0};
    if (set && (is_named || how == SIG_SETMASK))
        thread->blocks_signal = is_named && how != SIG_UNBLOCK;
    if (how != SIG_UNBLOCK)
        SIGNAL_BITS(&passed) &= ~SAMPLE_BIT;
    unsigned long known = blocked ? thread->known_mask : ~0UL;
    thread->known_mask = 0; /* a deferred signal comes again inside the call */

    int result = real(how, set ? &passed : NULL, old);
    if (result != 0)
        thread->blocks_signal = blocked;
    else if (old && blocked)
        SIGNAL_BITS(old) |= SAMPLE_BIT;
    thread->known_mask =
        set && thread->blocks_signal ? known & change_real_mask(SIG_BLOCK, 0) : known;
    return result;
}

bool signal_mask_begin_wait(const sigset_t *mask)
{
    struct thread *thread = thread_current;

    if (!thread)
        return false;
    thread->sampler.has_ended_wait = false;
    if (!thread->blocks_signal || !mask || !(thread->has_deferred || signal_action_is_handled()) ||
        (SIGNAL_BITS(mask) & SAMPLE_BIT) || !is_own(thread))
        return false;
    signal_mask_release(thread);
    thread->blocks_signal = false;
    thread->wait_mask = SIGNAL_BITS(mask) | SAMPLE_BIT;
    return true;
}

bool signal_mask_must_wait_again(int result, bool is_released)
{
    struct thread *thread = thread_current;

    if (!thread)
        return false;
    bool is_spurious = result < 0 && errno == EINTR && thread->sampler.has_ended_wait;
    thread->sampler.has_ended_wait = false;
    if (is_released && !is_spurious) {
        thread->wait_mask = 0;
        signal_mask_adopt(thread);
    }
    return is_spurious;
}

/* If the mask to come back to blocks the signal, a call like sigsuspend has let it in. */
static bool was_let_in(const ucontext_t *context)
{
    return SIGNAL_BITS(&context->uc_sigmask) & SAMPLE_BIT;
}

void signal_mask_note_ignored(struct thread *thread, const ucontext_t *context)
{
    unsigned long pending = 0;

    if (!thread || !was_let_in(context))
        return;
    /* Another signal, which comes as this handler returns, has ended the wait too. */
    SYSCALL(rt_sigpending, &pending, sizeof pending);
    if (!(pending & ~SIGNAL_BITS(&context->uc_sigmask)))
        thread->sampler.has_ended_wait = true;
}

struct mask_view signal_mask_enter_handler(const ucontext_t *context, unsigned long added)
{
    struct thread *thread = thread_current;
    struct mask_view view = {0};
    unsigned long mask = SIGNAL_BITS(&context->uc_sigmask);

    if (thread && thread->tid == SYSCALL(gettid)) {
        view = (struct mask_view){thread, thread->known_mask, thread->blocks_signal};
        if (was_let_in(context) && thread->wait_mask)
            mask = thread->wait_mask;
        thread->blocks_signal = false;
    }
    change_real_mask(SIG_SETMASK, (mask & ~SAMPLE_BIT) | added);
    return view;
}

void signal_mask_leave_handler(struct mask_view view)
{
    if (!view.thread)
        return;
    view.thread->known_mask = view.known_mask;
    view.thread->blocks_signal = view.blocks_signal;
}

/* Takes the caller's pending samples up to a signal of the program's; true if there is one. */
static bool take_pending(siginfo_t *info)
{
    const unsigned long wanted = SAMPLE_BIT;

    while (SYSCALL(rt_sigtimedwait, &wanted, info, &(struct timespec){0}, sizeof wanted) > 0)
        if (!trigger_of(info))
            return true;
    return false;
}

void signal_mask_discard_deferred(void)
{
    struct thread *thread = thread_current;
    siginfo_t info = {0};

    if (!thread || !thread->blocks_signal || !thread->has_deferred || !is_own(thread))
        return;
    while (take_pending(&info))
        continue;
    signal_mask_adopt(thread);
}

static void send_again(const struct thread *thread, siginfo_t *info)
{
    if (info->si_code == SI_TKILL)
        SYSCALL(rt_tgsigqueueinfo, SYSCALL(getpid), thread->tid, SAMPLE_SIGNAL, info);
    else /* to the process; only under its own id may a thread keep the sender's details */
        SYSCALL(rt_sigqueueinfo, thread->tid, SAMPLE_SIGNAL, info);
}

/* The thread then really blocks the signal, and is not sampled until the program takes it. */
bool signal_mask_defer(siginfo_t *info, ucontext_t *context)
{
    struct thread *thread = thread_current;
    siginfo_t other = {0};

    if (!thread || !thread->blocks_signal || was_let_in(context) || !is_own(thread))
        return false;
    /* Other signals were unblocked unseen, by siglongjmp or by Go's raw calls: so was this one. */
    if (thread->known_mask & ~SAMPLE_BIT & ~SIGNAL_BITS(&context->uc_sigmask))
        return false;
    SIGNAL_BITS(&context->uc_sigmask) |= SAMPLE_BIT;
    thread->has_deferred = true;
    /* The kernel drops a signal if one is pending, so no sample may get in first. */
    triggers_pause(thread);
    bool has_other = take_pending(&other);
    send_again(thread, info);
    if (has_other)
        send_again(thread, &other);
    triggers_resume(thread);
    return true;
}
