/* Probes of the kernel's two triggers. */
#include "tool/doctor/probe.h"
#include "tool/launch/perf_probe.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

enum { MOST_PARANOID = 2 };

static int paranoia(void)
{
    FILE *file = fopen("/proc/sys/kernel/perf_event_paranoid", "re");
    int level = 0;

    if (!file)
        return 0;
    if (fscanf(file, "%d", &level) != 1)
        level = 0;
    fclose(file);
    return level;
}

static const char *perf_remedy(int cause)
{
    if (cause == EACCES && paranoia() > MOST_PARANOID)
        return "as root, run 'sysctl kernel.perf_event_paranoid=2'";
    if (prctl(PR_GET_SECCOMP) > 0)
        return "allow perf_event_open in the seccomp filter; for Docker, add --cap-add PERFMON";
    if (cause == EPERM || cause == EACCES)
        return "allow perf_event_open in the security policy (SELinux, AppArmor)";
    if (cause == EMFILE || cause == ENFILE)
        return "raise the limit on open files (ulimit -n)";
    return "use a kernel built with CONFIG_PERF_EVENTS";
}

void probe_perf(struct diagnosis *diagnosis)
{
    int event = perf_probe_open();

    if (event >= 0) {
        close(event);
        diagnose(diagnosis, HEALTH_OK, NULL, "they open, so sonde samples at the rate asked");
        return;
    }
    diagnose(diagnosis, HEALTH_LIMITED, perf_remedy(-event),
             "refused (%s). sonde samples with the CPU timer alone: no faster than the kernel's "
             "tick, and work in step with the tick can be misjudged",
             strerror(-event));
}

void probe_timer(struct diagnosis *diagnosis)
{
    struct sigevent event = {.sigev_notify = SIGEV_NONE};
    struct timespec tick = {0};
    timer_t timer;

    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0) {
        diagnose(diagnosis, HEALTH_LIMITED,
                 errno == EAGAIN ? "raise the limit on pending signals (ulimit -i)"
                                 : "allow timer_create in the seccomp filter",
                 "refused (%s), so time in the kernel gets no stack", strerror(errno));
        return;
    }
    timer_delete(timer);
    /* The coarse clock moves once a tick. */
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    diagnose(diagnosis, HEALTH_OK, NULL, "works, at up to %.0f Hz (the kernel's tick)",
             1 / ((double)tick.tv_sec + (double)tick.tv_nsec / 1e9));
}
