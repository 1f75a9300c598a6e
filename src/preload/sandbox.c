/* The two ways to install a seccomp filter through libc. Both end in a jump, so they add no frame
 * and a raw vfork still works. Libraries also wait on futexes, do I/O and handle signals through
 * syscall. */
#include "preload/file_calls.h"
#include "preload/timed.h"
#include "runtime/lifecycle/process.h"
#include "runtime/lifecycle/seccomp.h"
#include "runtime/sampler/masked_wait.h"
#include "runtime/sampler/perf_trigger.h"
#include "runtime/sampler/raw_calls.h"
#include "runtime/sampler/signal_set.h"

#include <errno.h>
#include <linux/futex.h>
#include <linux/prctl.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/syscall.h>

/* libc declares these as variadic, and itself reads every argument. */
int prctl(int option, long a, long b, long c, long d);
long any_call(long number, long a, long b, long c, long d, long e, long f) __asm__("syscall");

NEXT(prctl);
NEXT_AS(any_call, "syscall", "");

/* Libraries probe the kernel with calls that must fail, such as one without a filter. */
static void before_seccomp(bool is_strict, bool is_filter, long address)
{
    const struct sock_fprog *filter = (const struct sock_fprog *)address;

    if (is_strict)
        seccomp_make_way(NULL);
    else if (is_filter && filter && filter->len && filter->filter)
        seccomp_make_way(filter);
}

static void before_prctl(int option, long mode, long address)
{
    /* The clocks that sonde reads would then raise SIGSEGV. */
    if (option == PR_SET_TSC && mode == PR_TSC_SIGSEGV)
        recording_abandon(RAW_MISS_NO_CLOCK);
    if (option == PR_SET_SECCOMP)
        before_seccomp(mode == SECCOMP_MODE_STRICT, mode == SECCOMP_MODE_FILTER, address);
}

static long as_libc_returns(long result)
{
    if (result >= 0)
        return result;
    errno = (int)-result;
    return -1;
}

INTERPOSED int prctl(int option, long a, long b, long c, long d)
{
    if (option == PR_TASK_PERF_EVENTS_DISABLE)
        return (int)as_libc_returns(perf_trigger_disable_others());
    before_prctl(option, a, b);
    return REAL(prctl)(option, a, b, c, d);
}

static bool is_futex_wait(int operation)
{
    int command = operation & FUTEX_CMD_MASK;

    return command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET || command == FUTEX_LOCK_PI ||
           command == FUTEX_WAIT_REQUEUE_PI;
}

/* Not inlined, so that the other calls stay jumps. */
static __attribute__((noinline)) long wait_on_futex(long a, long b, long c, long d, long e, long f)
{
    TIMED("futex", WAIT_FUTEX, a, REAL(any_call)(SYS_futex, a, b, c, d, e, f), 0);
    return result;
}

/* A tick would end the wait, and runtime/sampler/io_uring_x86_64.h cannot resume this kind. */
static __attribute__((noinline)) long submit_and_wait(long a, long b, long c, long d, long e,
                                                      long f)
{
    bool holds = recorded_thread() && !(change_real_mask(SIG_BLOCK, SAMPLE_BIT) & SAMPLE_BIT);
    long result = REAL(any_call)(SYS_io_uring_enter, a, b, c, d, e, f);

    if (holds)
        change_real_mask(SIG_UNBLOCK, SAMPLE_BIT);
    return result;
}

static __attribute__((noinline)) long wait_under_mask(long number, long a, long b, long c, long d,
                                                      long e, long f)
{
    struct masked_wait wait = {
        .call = {number, masked_wait_mask_of(number, (long[]){a, b, c, d, e, f})},
        .function = (uintptr_t)REAL(any_call)};

    masked_wait_begin(&wait);
    long result = REAL(any_call)(number, a, b, c, d, e, f);
    masked_wait_end(&wait);
    return result;
}

INTERPOSED long any_call(long number, long a, long b, long c, long d, long e, long f)
{
    if (number == SYS_futex && is_futex_wait((int)b))
        return wait_on_futex(a, b, c, d, e, f);
    if (is_file_call(number))
        return timed_file_call(number, a, b, c, d, e, f);
    if (number == SYS_rt_sigaction)
        return as_libc_returns(raw_calls_sigaction((int)a, (void *)b, (void *)c, (size_t)d));
    if (number == SYS_io_uring_enter && (unsigned)b && (unsigned)c)
        return submit_and_wait(a, b, c, d, e, f);
    if (masked_wait_is_call(number) && recorded_thread())
        return wait_under_mask(number, a, b, c, d, e, f);
    if (number == SYS_sigaltstack)
        return sigaltstack((const stack_t *)a, (stack_t *)b);
    if (number == SYS_rt_sigprocmask)
        return as_libc_returns(raw_calls_sigprocmask((int)a, (void *)b, (void *)c, (size_t)d));
    if (number == SYS_prctl && (int)a == PR_TASK_PERF_EVENTS_DISABLE)
        return as_libc_returns(perf_trigger_disable_others());
    if (number == SYS_close)
        wait_forget_files((unsigned)a, (unsigned)a);
    else if (number == SYS_close_range)
        wait_forget_files((unsigned)a, (unsigned)b);
    else if (number == SYS_dup2 || number == SYS_dup3)
        wait_forget_files((unsigned)b, (unsigned)b);
    else if (number == SYS_chdir || number == SYS_fchdir)
        wait_forget_folder();
    else if (number == SYS_vfork)
        wait_expect_guest(false);
    else if (number == SYS_prctl)
        before_prctl((int)a, b, c);
    else if (number == SYS_seccomp)
        before_seccomp((int)a == SECCOMP_SET_MODE_STRICT && (int)b == 0,
                       (int)a == SECCOMP_SET_MODE_FILTER, c);
    return REAL(any_call)(number, a, b, c, d, e, f);
}
