#include "runtime/sampler/triggers.h"

#include "common/base/task_clock.h"
#include "runtime/core/clock.h"
#include "runtime/sampler/perf_trigger.h"
#include "runtime/sampler/sampler.h"

#include <errno.h>
#include <fcntl.h>

/* A timer's value is this tag, which no address has, plus the address of a bare thread's block. */
#define TIMER_TAG 0x50de000000000000ULL
#define TAG_BITS 0xffff000000000000ULL

/* Each event locks a page. This many stay within perf's own allowance, and so take nothing from
 * the program's RLIMIT_MEMLOCK. */
enum { PERF_EVENTS_PER_CPU = 64 };

static void arm_timer(const struct sampler *sampler, bool fires_at_once)
{
    /* The kernel looks at the timer only on a tick, so this means every tick. */
    const struct itimerspec every_tick = {.it_interval.tv_nsec = 1000, .it_value.tv_nsec = 1000};

    SYSCALL(timer_settime, sampler->timer, fires_at_once ? TIMER_ABSTIME : 0, &every_tick, NULL);
}

void trigger_start_timer(struct thread *thread)
{
    struct sampler *sampler = &thread->sampler;
    struct sigevent event = {
        .sigev_value.sival_ptr = (void *)(TIMER_TAG | (thread->is_bare ? (uintptr_t)thread : 0)),
        .sigev_signo = SAMPLE_SIGNAL,
        .sigev_notify = SIGEV_THREAD_ID,
        ._sigev_un._tid = thread->tid,
    };

    if (SYSCALL(timer_create, thread_clock(0, CPU_CLOCK_EXACT), &event, &sampler->timer) != 0) {
        stream_drop(&recording.image->stream, RAW_DROP_NO_TIMER, 1);
        return;
    }
    sampler->has_timer = true;
    thread->account->triggers |= RAW_TRIGGER_TIMER;
    arm_timer(sampler, false);
}

/* The mapping keeps the event alive, so the program never finds a descriptor of sonde's. */
static long open_perf(struct thread *thread)
{
    struct sampler *sampler = &thread->sampler;
    struct f_owner_ex owner = {F_OWNER_TID, thread->tid};
    int event = task_clock_open(recording.period_ns);

    if (event < 0)
        return event;
    long result = SYSCALL(mmap, NULL, PAGE_BYTES, PROT_READ, MAP_SHARED, event, 0);
    void *page = mapped_or_null(result);
    sampler->perf_number = event;
    if (page && (result = SYSCALL(fcntl, event, F_SETOWN_EX, &owner)) == 0 &&
        (result = SYSCALL(fcntl, event, F_SETSIG, SAMPLE_SIGNAL)) == 0 &&
        (result = SYSCALL(fcntl, event, F_SETFL, O_ASYNC)) == 0 &&
        (result = SYSCALL(ioctl, event, PERF_EVENT_IOC_ENABLE, 0)) == 0)
        sampler->perf_page = page;
    else if (page)
        SYSCALL(munmap, page, PAGE_BYTES);
    SYSCALL(close, event);
    return result;
}

void trigger_try_perf(struct thread *thread)
{
    struct image *image = recording.image;
    struct sampler *sampler = &thread->sampler;

    /* One thread at a time, so that sonde borrows at most one descriptor. */
    if (sampler->perf_page || sampler->is_perf_refused || thread->is_bare ||
        recording.run->perf_state != RAW_PERF_READY ||
        image->perf_events >= PERF_EVENTS_PER_CPU * recording.run->cpus ||
        atomic_exchange(&image->is_opening_perf, true))
        return;
    /* Read after the exchange, which a thread that installs a filter waits for. */
    long result = recording.run->is_perf_fatal ? -EPERM : open_perf(thread);
    image->is_opening_perf = false;
    if (result == 0) {
        image->perf_events++;
        thread->account->triggers |= RAW_TRIGGER_PERF;
    } else if (result != -EMFILE) {
        sampler->is_perf_refused = true;
    }
}

static void close_perf(struct thread *thread)
{
    void *page = atomic_exchange(&thread->sampler.perf_page, NULL);

    if (page) {
        SYSCALL(munmap, page, PAGE_BYTES);
        recording.image->perf_events--;
    }
}

void trigger_give_up_perf(void)
{
    if (!recorded_thread())
        return;
    thread_current->sampler.is_perf_refused = true;
    atomic_signal_fence(memory_order_seq_cst);
    close_perf(thread_current);
}

void triggers_pause(struct thread *thread)
{
    if (!thread->sampler.has_timer)
        return;
    SYSCALL(timer_settime, thread->sampler.timer, 0, &(struct itimerspec){0}, NULL);
    close_perf(thread);
}

void triggers_resume(struct thread *thread)
{
    const struct sampler *sampler = &thread->sampler;
    bool has_missed_tick =
        clock_read(thread_clock(0, CPU_CLOCK_TICKED)) > sampler->user_ns + sampler->kernel_ns;

    if (sampler->has_timer)
        arm_timer(sampler, has_missed_tick);
}

void triggers_stop(struct thread *thread)
{
    struct sampler *sampler = &thread->sampler;

    sampler->is_on = false;
    atomic_signal_fence(memory_order_seq_cst);
    if (atomic_exchange(&sampler->has_timer, false))
        SYSCALL(timer_delete, sampler->timer);
    close_perf(thread);
}

enum raw_trigger trigger_of(const siginfo_t *info)
{
    if (info->si_signo != SAMPLE_SIGNAL)
        return 0;
    if (info->si_code == SI_TIMER)
        return ((uintptr_t)info->si_ptr & TAG_BITS) == TIMER_TAG ? RAW_TRIGGER_TIMER : 0;
    if (info->si_code == POLL_IN &&
        (!thread_current || thread_current->sampler.perf_number == info->si_fd))
        return RAW_TRIGGER_PERF;
    return 0;
}

struct thread *trigger_thread(const siginfo_t *info)
{
    uintptr_t bare = info->si_code == SI_TIMER ? (uintptr_t)info->si_ptr & ~TAG_BITS : 0;

    if (!is_recording())
        return NULL;
    return bare ? (struct thread *)bare : thread_current;
}
