#include "tool/launch/perf_probe.h"

#include "common/base/task_clock.h"
#include "tool/launch/sidekick.h"

#include <errno.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ANY_PERIOD_NS = 1000000 };

static bool survives_the_call(void)
{
    int status = 0;

    if (prctl(PR_GET_SECCOMP) <= 0)
        return true;
    pid_t trial = sidekick_fork("perf-trial", -1);
    if (trial == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        task_clock_open(0, ANY_PERIOD_NS);
        _exit(0);
    }
    return trial > 0 && waitpid(trial, &status, 0) == trial && WIFEXITED(status);
}

int perf_probe_open(void)
{
    return survives_the_call() ? task_clock_open(0, ANY_PERIOD_NS) : -EPERM;
}

int perf_probe_hold(struct raw_run *run)
{
    int descriptor = perf_probe_open();

    run->perf_state = descriptor < 0 ? RAW_PERF_REFUSED : RAW_PERF_READY;
    return descriptor;
}
