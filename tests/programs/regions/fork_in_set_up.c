/* Forks in the midst of the library's first call, as another thread might, and times a region in
 * both processes. A seccomp trap on the set-up's madvise picks the moment. */
#define _GNU_SOURCE
#include "common.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile pid_t child = -1;

static void time_once(const char *name)
{
    CHECK(sonde_begin(name) == 0 && sonde_end(name) == 0 && own(name).calls == 1);
}

static void on_trap(int signal)
{
    (void)signal;
    if (child != -1 || (child = fork()) != 0)
        return;
    alarm(20);
    time_once("child");
    _exit(0);
}

int main(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_madvise, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    struct sigaction action = {.sa_handler = on_trap, .sa_flags = SA_NODEFER};
    int status;

    CHECK(sigaction(SIGSYS, &action, NULL) == 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
    time_once("parent");
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
    return 0;
}
