#include "tool/launch/sidekick.h"

#include "common/base/alloc.h"
#include "tool/launch/installation.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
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

    prctl(PR_SET_NAME, name);
    if (file < 0)
        return;
    ssize_t got = read(file, block, sizeof block);
    /* Started through the loader, argv[0] is not where the command line begins. */
    bool is_own = got > 0 && strncmp(block, program_invocation_name, (size_t)got) == 0;
    size_t size = 0;

    for (; got > 0; got = read(file, block, sizeof block))
        size += (size_t)got;
    close(file);
    if (!is_own)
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

pid_t sidekick_spawn(const char *name, int kept)
{
    struct installation installation;
    posix_spawn_file_actions_t actions;
    struct error told_elsewhere;
    pid_t pid = -1;

    if (installation_find(&installation, &told_elsewhere) ||
        posix_spawn_file_actions_init(&actions))
        return -1;
    char *path = alloc_format("%s/sonde/%s", installation.lib, name);
    if (posix_spawn_file_actions_adddup2(&actions, kept, 0) ||
        posix_spawn(&pid, path, &actions, NULL, (char *[]){(char *)name, NULL}, (char *[]){NULL}))
        pid = -1;
    posix_spawn_file_actions_destroy(&actions);
    free(path);
    return pid;
}

void sidekick_end(pid_t pid)
{
    if (pid <= 0)
        return;
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
}
