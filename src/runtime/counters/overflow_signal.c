#include "runtime/counters/overflow_signal.h"

#include "common/base/limit_share.h"
#include "runtime/core/aside.h"
#include "runtime/core/recording.h"
#include "runtime/core/translation.h"
#include "runtime/counters/perf_descriptor.h"
#include "runtime/counters/set.h"

#include <errno.h>
#include <fcntl.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's second name */
int __sigaction(int number, const struct sigaction *action, struct sigaction *old);

/* The signal queues up while a raw call has it blocked, and a full queue brings SIGIO. So a trigger
 * stops after this many, and its last signal has it renewed. */
enum { MOST_QUEUED = 4096 };

static const char timer_tag;

/* What the signal did before, which is nothing or glibc's cancellation. */
static struct kernel_action displaced;

static bool is_from_perf(const siginfo_t *info)
{
    return info->si_code == POLL_IN || info->si_code == POLL_HUP;
}

static bool is_from_timer(const siginfo_t *info)
{
    return info->si_code == SI_TIMER && info->si_ptr == &timer_tag;
}

bool overflow_signal_is_one(const siginfo_t *info)
{
    return info->si_signo == OVERFLOW_SIGNAL &&
           (is_from_timer(info) || (is_from_perf(info) && overflow_watches_caller()));
}

/* A signal may still be on its way when a set stops. */
static void on_signal(int number, siginfo_t *info, void *context)
{
    if (is_from_timer(info) || is_from_perf(info)) {
        overflow_look(context, info->si_code == POLL_HUP);
    } else if (displaced.handler == SIG_DFL) {
        translation_change_action(number, &displaced, NULL);
        SYSCALL(kill, SYSCALL(getpid), number);
    } else if (displaced.handler != SIG_IGN) {
        kernel_action_call(&displaced, number, info, context);
    }
}

struct kernel_action overflow_signal_action(void)
{
    return (struct kernel_action){.handler = (void (*)(int))(void (*)(void))on_signal,
                                  .flags = SA_SIGINFO | SA_RESTART | HAS_RESTORER};
}

/* Unwinders know only libc's. Its sigaction refuses this signal, but adds the restorer to any
 * other, such as one that Linux never sends. */
static void (*libc_restorer(void))(void)
{
    struct sigaction same;

    __sigaction(SIGSTKFLT, NULL, &same);
    __sigaction(SIGSTKFLT, &same, NULL);
    __sigaction(SIGSTKFLT, NULL, &same);
    return same.sa_restorer;
}

void overflow_signal_take(void)
{
    struct kernel_action own = overflow_signal_action(), old = {0};

    if (translation_change_action(OVERFLOW_SIGNAL, NULL, &old) != 0 || old.handler == own.handler ||
        (recording.image && old.handler != SIG_DFL && old.handler != SIG_IGN))
        return;
    displaced = old;
    own.restorer = libc_restorer();
    translation_change_action(OVERFLOW_SIGNAL, &own, NULL);
}

struct sigevent overflow_signal_event(int tid)
{
    return (struct sigevent){.sigev_signo = OVERFLOW_SIGNAL,
                             .sigev_value.sival_ptr = (void *)&timer_tag,
                             .sigev_notify = SIGEV_THREAD_ID,
                             ._sigev_un._tid = tid};
}

struct trigger {
    struct perf_event_attr attr;
    struct f_owner_ex owner;
};

/* Returns the page's address or a negative errno. */
static long open_trigger(void *data)
{
    const struct trigger *trigger = data;
    uint64_t signals = share_of_limit(RLIMIT_SIGPENDING) / 4 + 1;
    int event = perf_event_open(&trigger->attr, trigger->owner.pid, -1);

    if (event < 0)
        return event;
    long page = SYSCALL(mmap, NULL, PAGE_BYTES, PROT_READ, MAP_SHARED, event, 0);
    if (page >= 0 && (SYSCALL(fcntl, event, F_SETOWN_EX, &trigger->owner) != 0 ||
                      SYSCALL(fcntl, event, F_SETSIG, OVERFLOW_SIGNAL) != 0 ||
                      SYSCALL(fcntl, event, F_SETFL, O_ASYNC) != 0 ||
                      SYSCALL(ioctl, event, PERF_EVENT_IOC_REFRESH,
                              signals < MOST_QUEUED ? signals : MOST_QUEUED) != 0)) {
        SYSCALL(munmap, page, PAGE_BYTES);
        page = -EINVAL;
    }
    SYSCALL(close, event);
    return page;
}

/* An overflow in kernel mode would interrupt a system call, or be pending after an exec and kill
 * the new program. The exec takes the page away, and no child has a copy. */
void *overflow_signal_trigger(struct perf_code code, int64_t period)
{
    struct trigger trigger = {.attr = {.type = code.type,
                                       .size = sizeof trigger.attr,
                                       .config = code.config,
                                       .config1 = code.config1,
                                       .config2 = code.config2,
                                       .sample_period = (uint64_t)period,
                                       .disabled = 1,
                                       .exclude_kernel = 1,
                                       .exclude_hv = 1},
                              .owner = {F_OWNER_TID, (int)SYSCALL(gettid)}};

    return mapped_or_null(run_aside(open_trigger, &trigger));
}
