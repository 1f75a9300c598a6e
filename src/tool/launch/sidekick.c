#include "tool/launch/sidekick.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_CLOSED_SINGLY = 1024 };

static void close_from(int first)
{
    if (close_range((unsigned)first, ~0U, 0) == 0)
        return;
    for (int descriptor = first; descriptor < MOST_CLOSED_SINGLY; descriptor++)
        close(descriptor);
}

static void rename_process(const char *name)
{
    int file = open("/proc/self/cmdline", O_RDONLY);
    char block[4096];
    size_t size = 0;

    prctl(PR_SET_NAME, name);
    if (file < 0)
        return;
    for (ssize_t got; (got = read(file, block, sizeof block)) > 0;)
        size += (size_t)got;
    close(file);
    /* Started through the loader, argv[0] is not where the command line begins. */
    if (strncmp(block, program_invocation_name, sizeof block) != 0)
        return;
    memset(program_invocation_name, 0, size);
    snprintf(program_invocation_name, size, "%s", name);
}

pid_t sidekick_fork(const char *name, int kept)
{
    pid_t parent = getpid();
    pid_t pid = fork();

    if (pid != 0)
        return pid;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(0);
    if (kept >= 0)
        dup2(kept, 0);
    close_from(kept >= 0);
    rename_process(name);
    return 0;
}

void sidekick_end(pid_t pid)
{
    if (pid <= 0)
        return;
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
}
