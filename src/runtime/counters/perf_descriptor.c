#include "runtime/counters/perf_descriptor.h"

#include "common/base/syscall.h"
#include "runtime/core/aside.h"
#include "runtime/core/kernel_file.h"
#include "runtime/core/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { HIGHEST_LIMIT = 4096 };

int perf_event_open(const struct perf_event_attr *attr, int tid, int leader)
{
    if (recording.run && recording.run->is_perf_fatal)
        return -EPERM;
    return (int)SYSCALL(perf_event_open, attr, tid, -1, leader, PERF_FLAG_FD_CLOEXEC);
}

void perf_descriptor_move_high(struct perf_descriptor *descriptor)
{
    int number = descriptor->number;
    struct rlimit limit = {0};

    SYSCALL(getrlimit, RLIMIT_NOFILE, &limit);
    long floor = (long)(limit.rlim_cur < HIGHEST_LIMIT ? limit.rlim_cur : HIGHEST_LIMIT) * 3 / 4;
    long high = number < floor ? SYSCALL(fcntl, number, F_DUPFD_CLOEXEC, floor) : -1;
    if (high < 0)
        return;
    SYSCALL(close, number);
    descriptor->number = (int)high;
}

int perf_descriptor_open(struct perf_descriptor *descriptor, const struct perf_event_attr *attr,
                         int tid, int leader)
{
    int number = perf_event_open(attr, tid, leader);

    if (number < 0)
        return number;
    descriptor->number = number;
    int result = (int)SYSCALL(ioctl, descriptor->number, PERF_EVENT_IOC_ID, &descriptor->id);
    if (result != 0)
        SYSCALL(close, descriptor->number);
    return result;
}

bool perf_descriptor_is_ours(const struct perf_descriptor *descriptor)
{
    uint64_t id = 0;

    return SYSCALL(ioctl, descriptor->number, PERF_EVENT_IOC_ID, &id) == 0 && id == descriptor->id;
}

void perf_descriptor_close(const struct perf_descriptor *descriptor)
{
    if (perf_descriptor_is_ours(descriptor))
        SYSCALL(close, descriptor->number);
}

static long open_and_close(void *attr)
{
    int number = perf_event_open(attr, 0, -1);

    return number < 0 ? number : SYSCALL(close, number);
}

int perf_event_try(struct perf_event_attr attr)
{
    return (int)run_aside(open_and_close, &attr);
}

static bool lacks_pmu(void)
{
    const struct perf_event_attr cycles = {.type = PERF_TYPE_HARDWARE,
                                           .size = sizeof cycles,
                                           .disabled = 1,
                                           .exclude_kernel = 1,
                                           .exclude_hv = 1};
    int error = perf_event_try(cycles);

    return error == -ENOENT || error == -ENODEV || error == -EOPNOTSUPP;
}

static int blame_policy(int error, struct counter_problem *problem)
{
    return counter_fail(problem, COUNTER_REFUSED, error,
                        error == -EPERM
                            ? "a seccomp or security policy refuses perf_event_open (EPERM)"
                            : "a security policy refuses perf_event_open (EACCES)",
                        "allow the call; in a container, add the capability PERFMON");
}

static int blame_paranoia(const struct perf_event_attr *attr, struct counter_problem *problem)
{
    char level[16], reason[COUNTER_TEXT_BYTES], remedy[COUNTER_TEXT_BYTES];
    int allowing = attr->exclude_kernel ? 2 : 1;

    kernel_file_text("/proc/sys/kernel/perf_event_paranoid", level, sizeof level);
    level[strcspn(level, "\n")] = '\0';
    if (*level && strtol(level, NULL, 10) <= allowing)
        return blame_policy(-EACCES, problem);
    snprintf(reason, sizeof reason,
             "this user may not count %s (EACCES, perf_event_paranoid is %s)",
             attr->exclude_kernel ? "perf events" : "in kernel mode", *level ? level : "unknown");
    snprintf(remedy, sizeof remedy, "set kernel.perf_event_paranoid to %d, or grant CAP_PERFMON",
             allowing);
    return counter_fail(problem, COUNTER_REFUSED, -EACCES, reason, remedy);
}

int perf_diagnose(int error, const struct perf_event_attr *attr, struct counter_problem *problem)
{
    char reason[COUNTER_TEXT_BYTES];

    switch (-error) {
    case EPERM:
        return blame_policy(error, problem);
    case EACCES:
        return blame_paranoia(attr, problem);
    case ENOSYS:
        return counter_fail(problem, COUNTER_NO_SYSTEM_CALL, error,
                            "this kernel or sandbox has no perf_event_open (ENOSYS)",
                            "use a kernel built with CONFIG_PERF_EVENTS");
    case EMFILE:
    case ENFILE:
        return counter_fail(problem, COUNTER_NO_RESOURCE, error,
                            error == -EMFILE ? "the process has no free file descriptor (EMFILE)"
                                             : "the system has no free file (ENFILE)",
                            "count fewer events, or raise the limit with `ulimit -n`");
    case ENOMEM:
        return counter_fail_for_memory(problem);
    case EBUSY:
    case ENOSPC:
        return counter_fail(problem, COUNTER_CONFLICT, -ENOSPC, "the PMU has no counter free",
                            "stop the other program that uses it");
    default:
        if (perf_needs_pmu(attr->type) && lacks_pmu())
            return counter_fail(problem, COUNTER_NO_PMU, -ENODEV, "this machine has no PMU",
                                "use bare metal, or a VM with a virtual PMU");
        snprintf(reason, sizeof reason, "this CPU or kernel cannot count it (%s)",
                 strerrorname_np(-error) ?: "unknown error");
        return counter_fail(problem, COUNTER_NOT_SUPPORTED, -EOPNOTSUPP, reason, NULL);
    }
}
