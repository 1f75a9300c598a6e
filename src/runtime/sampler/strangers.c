#include "runtime/sampler/strangers.h"

#include "common/base/syscall.h"
#include "runtime/core/aside.h"
#include "runtime/core/clock.h"
#include "runtime/core/translation.h"
#include "runtime/sampler/sampler.h"
#include "runtime/sampler/signal_stack.h"
#include "runtime/sampler/tick_trigger.h"

#include <dirent.h>
#include <fcntl.h>

enum { MOST_STRANGERS = 1024, TICKS_PER_LOOK = 32, LOOK_SPACING_NS = 5000000 };

/* No address, and no value of the ticks' timers. */
#define STRANGER_TAG ((void *)0x50df000000000000ULL)

/* Only the thread that `is_looking` changes the list. */
static struct {
    _Atomic int pid; /* all else is of this process */
    atomic_bool is_looking;
    uint64_t looked_ns;
    uint32_t threads_made; /* by the last look */
    uint32_t count;
    struct stranger {
        int tid, timer;
    } list[MOST_STRANGERS];
} strangers;

static struct thread *live_thread(int tid)
{
    struct thread *thread = recording.image->threads;

    while (thread && !(thread->is_live && thread->tid == tid))
        thread = thread->next;
    return thread;
}

static bool is_listed(int tid)
{
    for (uint32_t i = 0; i < strangers.count; i++)
        if (strangers.list[i].tid == tid)
            return true;
    return false;
}

/* A bare thread cannot say that it ends. */
static void forget_ended(void)
{
    for (uint32_t i = strangers.count; i-- > 0;) {
        struct stranger stranger = strangers.list[i];
        struct timespec unused;

        if (SYSCALL(clock_gettime, thread_clock(stranger.tid, CPU_CLOCK_EXACT), &unused) == 0)
            continue;

        struct thread *thread = live_thread(stranger.tid);

        if (thread && thread->is_bare) {
            sampler_stop(thread);
            thread->account->has_ended = true;
            thread->is_live = false;
            thread_give_back(thread);
        }
        cpu_timer_delete(stranger.timer);
        strangers.list[i] = strangers.list[--strangers.count];
    }
}

static void watch(int tid)
{
    /* By then a thread of libc's that is only just starting has joined by itself. */
    const struct itimerspec once = {.it_value.tv_nsec = (long)recording.tick_ns / 2};
    int timer = 0;

    if (strangers.count == MOST_STRANGERS || live_thread(tid) || is_listed(tid) ||
        !cpu_timer_create(tid, STRANGER_TAG, &timer))
        return;
    strangers.list[strangers.count++] = (struct stranger){tid, timer};
    SYSCALL(timer_settime, timer, 0, &once, NULL);
}

static long watch_all(void *unused)
{
    _Alignas(struct dirent64) char entries[1024] = "";
    long folder = SYSCALL(openat, AT_FDCWD, "/proc/self/task", O_RDONLY | O_CLOEXEC);
    int own_tid = (int)SYSCALL(gettid);

    (void)unused;
    if (folder < 0)
        return folder;
    for (long size; (size = SYSCALL(getdents64, folder, entries, sizeof entries)) > 0;) {
        for (long at = 0; at < size; at += ((struct dirent64 *)(entries + at))->d_reclen) {
            int tid = 0;

            for (const char *digit = entries + at + offsetof(struct dirent64, d_name);
                 *digit >= '0' && *digit <= '9'; digit++)
                tid = tid * 10 + (*digit - '0');
            if (tid && tid != own_tid)
                watch(tid);
        }
    }
    return SYSCALL(close, folder);
}

static bool has_unknown_threads(void)
{
    uint64_t known = strangers.count;

    for (const struct thread *thread = recording.image->threads; thread; thread = thread->next)
        known += thread->is_live && !(thread->is_bare && is_listed(thread->tid));
    return kernel_thread_count() > known;
}

/* While threads come and go the counts seldom agree, so the list is read only between. */
static void look(void)
{
    uint32_t made = recording.image->thread_count;
    uint64_t now_ns = clock_now();

    if (now_ns < strangers.looked_ns + LOOK_SPACING_NS)
        return;
    forget_ended();
    if ((made == strangers.threads_made || made <= 1 + strangers.count) && has_unknown_threads())
        run_aside(watch_all, NULL);
    strangers.threads_made = made;
    strangers.looked_ns = now_ns;
}

/* A thread looks at its ticks 2, 4, 8 and so on, and then now and again. */
void strangers_tick(uint64_t tick)
{
    bool is_due = tick % TICKS_PER_LOOK == 0 || (tick < TICKS_PER_LOOK && !(tick & (tick - 1)));

    if (tick < 2 || !is_due || translation_has_begun())
        return;
    if (atomic_exchange(&strangers.pid, recording.image->pid) != recording.image->pid) {
        strangers.count = 0;
        strangers.is_looking = false;
    }
    if (!atomic_exchange(&strangers.is_looking, true)) {
        look();
        strangers.is_looking = false;
    }
}

bool strangers_take_signal(const siginfo_t *info, ucontext_t *context)
{
    if (info->si_signo != SAMPLE_SIGNAL || info->si_code != SI_TIMER ||
        info->si_ptr != STRANGER_TAG)
        return false;
    if (!is_recording() || recording.run->finished || live_thread((int)SYSCALL(gettid)) ||
        !signal_stack_suits(&context->uc_stack))
        return true;

    struct thread *thread = thread_take();

    if (thread) {
        thread->is_bare = true;
        thread->cpu_base_ns = clock_read(CLOCK_THREAD_CPUTIME_ID);
        recording.begin_thread(thread);
        /* The return from a handler puts back the alternate stack that the context names. */
        if (context->uc_stack.ss_flags & SS_DISABLE)
            SYSCALL(sigaltstack, NULL, &context->uc_stack);
    }
    return true;
}
