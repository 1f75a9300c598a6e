/* The system calls that sonde makes inside a process, as a seccomp filter sees them. */
#ifndef SONDE_LIFECYCLE_SYSTEM_CALLS_X86_64_H
#define SONDE_LIFECYCLE_SYSTEM_CALLS_X86_64_H

#include <linux/audit.h>
#include <sys/syscall.h>

#define OWN_AUDIT_ARCH AUDIT_ARCH_X86_64

#define PERF_SYSTEM_CALLS SYS_perf_event_open, SYS_fcntl, SYS_ioctl
#define ASIDE_SYSTEM_CALLS SYS_clone, SYS_close_range, SYS_exit, SYS_wait4

/* Those whose failure sonde cannot go on from. */
#define VITAL_SYSTEM_CALLS \
    SYS_rt_sigreturn, SYS_rt_sigprocmask, SYS_exit, SYS_futex, SYS_getpid, SYS_gettid

/* All the others, with those that libc and the return from a handler make for sonde. */
#define OTHER_SYSTEM_CALLS                                                                       \
    SYS_access, SYS_arch_prctl, SYS_clock_getres, SYS_clock_gettime, SYS_clock_nanosleep,        \
        SYS_close, SYS_faccessat, SYS_faccessat2, SYS_fstat, SYS_fstatfs, SYS_futex, SYS_getcpu, \
        SYS_getcwd, SYS_getdents64, SYS_getgid, SYS_getpid, SYS_getppid, SYS_getrlimit,          \
        SYS_getrusage, SYS_gettid, SYS_getuid, SYS_getxattr, SYS_kill, SYS_madvise, SYS_mmap,    \
        SYS_mprotect, SYS_mremap, SYS_munmap, SYS_nanosleep, SYS_newfstatat, SYS_openat,         \
        SYS_prctl, SYS_pread64, SYS_read, SYS_readlinkat, SYS_rt_sigaction, SYS_rt_sigpending,   \
        SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigtimedwait, SYS_rt_tgsigqueueinfo,        \
        SYS_sched_getaffinity, SYS_sched_yield, SYS_sigaltstack, SYS_timer_create,               \
        SYS_timer_delete, SYS_timer_settime, SYS_write, SYS_lseek, SYS_munlock,                  \
        SYS_remap_file_pages, SYS_geteuid, SYS_getegid

#endif
