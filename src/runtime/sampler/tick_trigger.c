#include "runtime/sampler/tick_trigger.h"

#include "common/base/limit_share.h"
#include "common/base/syscall.h"
#include "runtime/core/clock.h"
#include "runtime/sampler/sampler.h"

/* A timer's value is this tag, which no address has, plus the address of its thread's block. */
#define TIMER_TAG 0x50de000000000000ULL
#define TAG_BITS 0xffff000000000000ULL

static void timers_count(int change)
{
    recording.image->timers += (uint32_t)change;
    recording.run->timers += change;
}

bool cpu_timer_create(int tid, void *value, int *timer)
{
    struct sigevent event = {
        .sigev_value.sival_ptr = value,
        .sigev_signo = SAMPLE_SIGNAL,
        .sigev_notify = SIGEV_THREAD_ID,
        ._sigev_un._tid = tid,
    };
    uint64_t share = share_of_limit(RLIMIT_SIGPENDING);

    /* The limit is on all the user's processes together. A killed one had a timer at least. */
    if (recording.image->timers > share ||
        recording.run->timers - (int64_t)recording.run->death_count >= (int64_t)(4 * share) ||
        SYSCALL(timer_create, thread_clock(tid, CPU_CLOCK_EXACT), &event, timer))
        return false;
    timers_count(1);
    return true;
}

void cpu_timer_delete(int timer)
{
    SYSCALL(timer_delete, timer);
    timers_count(-1);
}

void tick_trigger_start(struct thread *thread)
{
    /* The kernel looks at the timer only on a tick, so this interval means every tick. */
    const struct itimerspec times = {.it_interval.tv_nsec = 1000, .it_value.tv_nsec = 1000};

    if (!cpu_timer_create(thread->tid, (void *)(TIMER_TAG | (uintptr_t)thread),
                          &thread->sampler.timer)) {
        stream_drop(&recording.image->stream, RAW_DROP_NO_TIMER, 1);
        return;
    }
    thread->account->triggers |= RAW_TRIGGER_TIMER;
    thread->sampler.has_timer = true;
    SYSCALL(timer_settime, thread->sampler.timer, 0, &times, NULL);
}

bool tick_trigger_stop(struct thread *thread)
{
    int timer = thread->sampler.timer;

    if (!atomic_exchange(&thread->sampler.has_timer, false))
        return false;
    cpu_timer_delete(timer);
    return true;
}

bool tick_trigger_give_way(void)
{
    struct thread *idlest = NULL;

    if (!is_recording() || SYSCALL(getpid) != recording.image->pid)
        return false;
    for (struct thread *thread = recording.image->threads; thread; thread = thread->next)
        if (thread->sampler.has_timer && (!idlest || thread->sampler.ticks < idlest->sampler.ticks))
            idlest = thread;
    if (idlest && tick_trigger_stop(idlest))
        stream_drop(&recording.image->stream, RAW_DROP_NO_TIMER, 1);
    return idlest;
}

struct thread *tick_trigger_thread(const siginfo_t *info)
{
    uintptr_t value = (uintptr_t)info->si_ptr;

    if (info->si_signo != SAMPLE_SIGNAL || info->si_code != SI_TIMER ||
        (value & TAG_BITS) != TIMER_TAG)
        return NULL;
    return (struct thread *)(value & ~TAG_BITS);
}
