#include "tool/launch/perf_probe.h"

#include "common/base/task_clock.h"
#include "tool/launch/sidekick.h"

#include <errno.h>
#include <signal.h>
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
        task_clock_open(ANY_PERIOD_NS);
        _exit(0);
    }
    return trial > 0 && waitpid(trial, &status, 0) == trial && WIFEXITED(status);
}

int perf_probe_open(void)
{
    return survives_the_call() ? task_clock_open(ANY_PERIOD_NS) : -EPERM;
}

struct perf_probe perf_probe_now(struct raw_run *run)
{
    int descriptor = perf_probe_open();

    atomic_store(&run->perf_state, descriptor < 0 ? RAW_PERF_REFUSED : RAW_PERF_READY);
    return (struct perf_probe){.descriptor = descriptor};
}

/* A process and not a thread: the open cannot be interrupted, and sonde's exit would wait. */
struct perf_probe perf_probe_in_background(struct raw_run *run)
{
    pid_t holder = sidekick_fork("perf-holder", -1);

    if (holder < 0)
        return perf_probe_now(run);
    if (holder == 0) {
        if (perf_probe_now(run).descriptor >= 0)
            pause();
        _exit(0);
    }
    return (struct perf_probe){.descriptor = -1, .holder = holder};
}

void perf_probe_end(const struct perf_probe *probe, const struct raw_run *run)
{
    if (probe->descriptor >= 0)
        close(probe->descriptor);
    if (atomic_load(&run->perf_state) != RAW_PERF_PENDING)
        sidekick_end(probe->holder);
    else if (probe->holder > 0)
        kill(probe->holder, SIGKILL); /* still in the open, which is not worth the wait */
}
