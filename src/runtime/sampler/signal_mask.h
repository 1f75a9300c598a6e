/* The sampling signal stays unblocked, while each thread sees the mask that the program set. */
#ifndef SONDE_SAMPLER_SIGNAL_MASK_H
#define SONDE_SAMPLER_SIGNAL_MASK_H

#include "runtime/core/thread.h"

/* Takes over whether the caller blocks the signal. */
void signal_mask_adopt(struct thread *thread) EXPORTED(signal_mask_adopt);

/* Makes the caller's real mask the one that the program set. */
void signal_mask_release(struct thread *thread) EXPORTED(signal_mask_release);

/* sigprocmask or pthread_sigmask, by way of `real`; returns what that does. */
int signal_mask_change(int (*real)(int, const sigset_t *, sigset_t *), int how, const sigset_t *set,
                       sigset_t *old) EXPORTED(signal_mask_change);

/* Around a call that waits under `mask`. If the first is true, the signal is really blocked, so
 * that the program's comes only inside the call. Pass that result to the second, and repeat the
 * call while that is true. */
bool signal_mask_begin_wait(const sigset_t *mask) EXPORTED(signal_mask_begin_wait);
bool signal_mask_must_wait_again(int result, bool is_released)
    EXPORTED(signal_mask_must_wait_again);

/* For a signal that runs no handler of the program's, and so must not end such a wait. */
void signal_mask_note_ignored(struct thread *thread, const ucontext_t *context);

/* Holds back a signal of the program's own if the program has it blocked; true if it did. */
bool signal_mask_defer(siginfo_t *info, ucontext_t *context);
void signal_mask_discard_deferred(void);

/* What the program saw of the mask when its handler began, as it does again after the return. */
struct mask_view {
    struct thread *thread;
    unsigned long known_mask;
    bool blocks_signal;
};

/* Around the program's handler, which runs with the signals `added` blocked too. */
struct mask_view signal_mask_enter_handler(const ucontext_t *context, unsigned long added);
void signal_mask_leave_handler(struct mask_view view);

#endif
