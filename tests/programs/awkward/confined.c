/* A program that limits itself: resources, its user, and its system calls. */
#include "awkward.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

static void limit(int resource, rlim_t most)
{
    CHECK(setrlimit(resource, &(struct rlimit){most, most}) == 0);
}

CASE(only_work)
{
    work();
}

CASE(little_address_space)
{
    limit(RLIMIT_AS, 48 << 20);
    run_thread(work_in_thread);
}

CASE(no_address_space)
{
    work();
    limit(RLIMIT_AS, 0);
    work();
}

CASE(no_file_size)
{
    limit(RLIMIT_FSIZE, 0);
    work();
    work_in_child(fork());
}

CASE(no_descriptors)
{
    limit(RLIMIT_NOFILE, 3);
    work();
    work_in_child(fork());
}

CASE(locked_memory)
{
    printf("%d\n", mlockall(MCL_CURRENT | MCL_FUTURE));
    work();
}

CASE(other_user)
{
    CHECK(setgid(65534) == 0 && setuid(65534) == 0);
    run_thread(work_in_thread);
    work_in_child(fork());
    CHECK(system("i=0; while [ $i -lt 30000 ]; do i=$((i + 1)); done; echo $i") == 0);
}

CASE(other_root)
{
    work();
    CHECK(chroot(".") == 0 && setgid(65534) == 0 && setuid(65534) == 0);
    work_in_child(fork());
}

/* Kills for `call`, if its first argument is at least `least`. */
static struct sock_fprog *killer_of(unsigned call, unsigned least)
{
    static struct sock_filter kept[6];
    static struct sock_fprog filter = {6, kept};
    const struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, least, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };

    memcpy(kept, rules, sizeof kept);
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    return &filter;
}

CASE(threads_and_children)
{
    run_thread(work_in_thread);
    work_in_child(fork());
    execl(arguments[0], arguments[0], "only_work", NULL);
    abort();
}

CASE(filter_spares_sonde)
{
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 1, NULL) == -1);
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, NULL) == -1);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, killer_of(SYS_reboot, 0)) == 0);
    threads_and_children();
}

CASE(filter_kills_perf)
{
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, killer_of(SYS_perf_event_open, 0)) == 0);
    threads_and_children();
}

CASE(filter_kills_prctl)
{
    work();
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, killer_of(SYS_prctl, PR_GET_NAME)) == 0);
    threads_and_children();
}

/* A program with no handlers need not allow the return from one. */
CASE(filter_fails_sigreturn)
{
    struct sock_fprog *filter = killer_of(SYS_rt_sigreturn, 0);

    work();
    filter->filter[4].k = SECCOMP_RET_ERRNO | EPERM;
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, filter) == 0);
    SPIN(30000000);
}

CASE(no_counter)
{
    work();
    CHECK(prctl(PR_SET_TSC, PR_TSC_SIGSEGV) == 0);
    SPIN(30000000);
    CHECK(usleep(1000) == 0 && write(1, "alive\n", 6) == 6);
}

/* The kernel refuses the strict mode under a filter, such as a container's. */
CASE(strict_mode)
{
    work();
    printf("%d\n", prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT, 0, 0, 0));
    SPIN(30000000);
    syscall(SYS_exit, 0);
}
