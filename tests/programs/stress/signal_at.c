/* Runs a command in a session of its own, and signals it just before one of its system calls:
 *   signal_at SIGNAL process|group all|changes N COMMAND [ARG]...
 * "changes" counts only calls that change files or start a process. With an N of 0 nothing is
 * sent, and the count goes to stderr. Exits as a shell would, or with 77 if it may not trace. */
#define _GNU_SOURCE
#include "../burn.h"
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAY_NOT_TRACE = 77, CALL_STOP = SIGTRAP | 0x80 };

static int changes_things(uint64_t call)
{
    static const uint64_t calls[] = {SYS_mkdir,     SYS_rmdir,  SYS_flock,    SYS_fallocate,
                                     SYS_write,     SYS_linkat, SYS_rename,   SYS_renameat2,
                                     SYS_fdatasync, SYS_unlink, SYS_unlinkat, SYS_vfork};

    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        if (calls[i] == call)
            return 1;
    return 0;
}

static int is_counted(pid_t child, int counts_all)
{
    struct __ptrace_syscall_info info;

    CHECK(ptrace(PTRACE_GET_SYSCALL_INFO, child, sizeof info, &info) > 0);
    return info.op == PTRACE_SYSCALL_INFO_ENTRY && (counts_all || changes_things(info.entry.nr));
}

int main(int count, char **words)
{
    CHECK(count > 5);
    long moment = atol(words[4]), calls = 0, pending = 0;
    int status;
    pid_t child = fork();

    if (child == 0) {
        setsid();
        signal(SIGINT, SIG_DFL);
        if (ptrace(PTRACE_TRACEME, 0, 0, 0) != 0)
            _exit(MAY_NOT_TRACE);
        execv(words[5], words + 5);
        _exit(127);
    }
    CHECK(waitpid(child, &status, 0) == child);
    ptrace(PTRACE_SETOPTIONS, child, 0, PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL);
    while (WIFSTOPPED(status)) {
        if (WSTOPSIG(status) == CALL_STOP && is_counted(child, !strcmp(words[3], "all")) &&
            ++calls == moment) {
            kill(strcmp(words[2], "group") ? child : -child, atoi(words[1]));
            ptrace(PTRACE_DETACH, child, 0, 0);
        } else {
            ptrace(PTRACE_SYSCALL, child, 0, pending);
        }
        CHECK(waitpid(child, &status, 0) == child);
        pending = WIFSTOPPED(status) && WSTOPSIG(status) != CALL_STOP ? WSTOPSIG(status) : 0;
    }
    if (!moment)
        fprintf(stderr, "%ld\n", calls);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
