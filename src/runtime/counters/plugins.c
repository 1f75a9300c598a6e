#include "runtime/counters/plugins.h"

#include "common/base/syscall.h"
#include "runtime/core/recording.h"

#include <errno.h>
#include <link.h>
#include <signal.h>
#include <sys/single_threaded.h>
#include <sys/wait.h>
#include <time.h>

enum { NAP_NS = 200000, MOST_NAPS = 5000 };

static long first_pid;

__attribute__((constructor)) static void note_first_process(void)
{
    first_pid = SYSCALL(getpid);
}

static int stop_at_once(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)object, (void)size, (void)unused;
    return 1;
}

/* A copy of the process takes the risk. It sends no SIGCHLD, and no plain wait sees it. */
static bool is_lock_free(void)
{
    unsigned long all = ~0UL, mask = 0;
    int status = 0;

    if (recording.run && recording.run->is_clone_fatal)
        return true;
    SYSCALL(rt_sigprocmask, SIG_SETMASK, &all, &mask, sizeof mask);
    long copy = SYSCALL(clone, 0);
    if (copy == 0)
        SYSCALL(exit, !dl_iterate_phdr(stop_at_once, NULL));
    SYSCALL(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
    for (int naps = 0; copy > 0 && SYSCALL(wait4, copy, &status, WNOHANG | __WCLONE) == 0; naps++) {
        if (naps == MOST_NAPS)
            SYSCALL(kill, copy, SIGKILL);
        SYSCALL(nanosleep, &(struct timespec){.tv_nsec = NAP_NS}, NULL);
    }
    return status == 0;
}

static bool was_forked_among_threads(void)
{
    return first_pid && first_pid != SYSCALL(getpid) && !__libc_single_threaded;
}

bool plugins_is_loader_torn(void)
{
    return _r_debug.r_state != RT_CONSISTENT && was_forked_among_threads();
}

int plugins_check_loader(struct counter_problem *problem)
{
    if (!was_forked_among_threads() || (!plugins_is_loader_torn() && is_lock_free()))
        return 0;
    return counter_fail(problem, COUNTER_NOT_SUPPORTED, -EOPNOTSUPP,
                        "it needs a library, and the process was forked while another thread was "
                        "using the loader",
                        "open the event once before the fork");
}
