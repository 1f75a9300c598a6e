/* A program that lays claim to all signals at once, also by its own system calls. */
#include "awkward.h"

#include <linux/io_uring.h>
#include <setjmp.h>
#include <sys/mman.h>

/* As rt_sigaction takes it. */
struct raw_action {
    void (*handler)(int);
    unsigned long flags;
    void (*restorer)(void);
    unsigned long mask;
};

static volatile sig_atomic_t calls[NSIG];

static void count(int number)
{
    calls[number]++;
}

static void print_calls(void)
{
    for (int number = 1; number < NSIG; number++)
        printf("%d", calls[number]);
    printf("\n");
}

/* Passes by libc, and so by sonde. */
static void set_mask_inline(unsigned long mask)
{
    register long size __asm__("r10") = sizeof mask;
    long result = SYS_rt_sigprocmask;

    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(SIG_SETMASK), "S"(&mask), "d"(0), "r"(size)
                     : "rcx", "r11", "memory");
    CHECK(result == 0);
}

static long change_raw_action(int number, const struct raw_action *action, struct raw_action *old)
{
    return syscall(SYS_rt_sigaction, number, action, old, sizeof(long));
}

CASE(all_handled)
{
    for (int number = 1; number < NSIG; number++)
        printf("%d", signal(number, count) == SIG_DFL);
    work();
    print_calls();
}

CASE(all_handled_raw)
{
    struct raw_action action, seen;

    CHECK(signal(SIGUSR1, count) == SIG_DFL && change_raw_action(SIGUSR1, NULL, &action) == 0);
    for (int number = 1; number < NSIG; number++) {
        long result = change_raw_action(number, &action, &seen);
        printf("%ld%d ", result, seen.handler == count);
    }
    work();
    print_calls();
    for (int number = 1; number < NSIG; number++) {
        if (number != SIGKILL && number != SIGSTOP)
            CHECK(change_raw_action(number, NULL, &seen) == 0 && seen.handler == count &&
                  syscall(SYS_tgkill, getpid(), gettid(), number) == 0);
    }
    print_calls();
    CHECK(change_raw_action(32, (void *)8, NULL) == -1 && errno == EFAULT);
    CHECK(change_raw_action(32, NULL, (void *)8) == -1 && errno == EFAULT);
}

CASE(all_reset_raw)
{
    for (int number = 1; number < NSIG; number++)
        change_raw_action(number, &(struct raw_action){SIG_DFL, 0, NULL, 0}, NULL);
    work();
}

CASE(all_blocked_raw)
{
    unsigned long all = ~0UL, seen = 0;

    CHECK(syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof all) == 0);
    work();
    CHECK(syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &seen, sizeof seen) == 0);
    printf("%lx\n", seen);
    CHECK(syscall(SYS_rt_sigtimedwait, &all, NULL, &(struct timespec){0}, sizeof all) == -1);
}

static void work_in_handler(int number)
{
    (void)number;
    work();
    KEEP_FRAME();
}

CASE(all_masked_in_handler)
{
    struct sigaction action = {.sa_handler = work_in_handler}, seen;

    memset(&action.sa_mask, 0xff, sizeof action.sa_mask);
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && sigaction(SIGUSR1, NULL, &seen) == 0);
    printf("%lx\n", seen.sa_mask.__val[0]);
    CHECK(raise(SIGUSR1) == 0);
}

CASE(all_blocked_inline)
{
    set_mask_inline(~0UL);
    work();
}

CASE(all_blocked_inline_for_a_while)
{
    all_blocked_inline();
    set_mask_inline(0);
    work();
}

/* Past what a perf event may queue under this limit. */
CASE(all_blocked_inline_for_long)
{
    limit_queued_signals(640);
    pid_t child = fork();
    if (child == 0) {
        all_blocked_inline();
        work();
        work();
        exit(0);
    }
    await(child);
}

CASE(unblock)
{
    set_mask_inline(0);
}

CASE(exec_while_blocked_inline)
{
    all_blocked_inline();
    execl(arguments[0], arguments[0], "unblock", NULL);
    abort();
}

/* The limit is on all the signals that are queued for the user, so with 0 the queue is full. */
CASE(full_queue)
{
    struct sigaction seen;

    CHECK(setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){0, 0}) == 0);
    CHECK(sigqueue(getpid(), SIGRTMIN, (union sigval){0}) == -1 && errno == EAGAIN);
    CHECK(signal(SIGIO, SIG_IGN) == SIG_DFL && signal(SIGIO, SIG_DFL) == SIG_IGN);
    CHECK(sigaction(SIGIO, NULL, &seen) == 0 && seen.sa_handler == SIG_DFL);
    printf("%x %lx\n", seen.sa_flags, seen.sa_mask.__val[0]);
    work();
}

static void die_in_child(void (*cause)(void))
{
    int status = 0;
    pid_t child = fork();

    if (child == 0) {
        cause();
        _exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child);
    printf("%d\n", WIFSIGNALED(status) ? WTERMSIG(status) : 0);
}

static void get_input_signal(void)
{
    int ends[2];

    work();
    CHECK(pipe(ends) == 0 && fcntl(ends[0], F_SETOWN, getpid()) == 0);
    CHECK(fcntl(ends[0], F_SETFL, O_ASYNC) == 0 && write(ends[1], "!", 1) == 1);
}

static void get_cancel_signal(void)
{
    change_raw_action(32, &(struct raw_action){SIG_DFL, 0, NULL, 0}, NULL);
    kill(getpid(), 32);
}

CASE(default_actions_kill)
{
    die_in_child(get_input_signal);
    die_in_child(get_cancel_signal);
}

static void *sleep_for_ever(void *result)
{
    pause();
    return result;
}

static void *spin_for_ever(void *result)
{
    /* NOLINTNEXTLINE(cert-pos47-c): the signal is what is being tested */
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    while (!calls[0])
        continue;
    return result;
}

CASE(after_cancellations)
{
    for (int i = 0; i < 6; i++) {
        pthread_t thread;
        void *result = NULL;
        CHECK(pthread_create(&thread, NULL, i % 2 ? spin_for_ever : sleep_for_ever, NULL) == 0);
        usleep(2000);
        CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
        CHECK(result == PTHREAD_CANCELED);
    }
    work();
}

/* The program's own timer fires at the same ticks as sonde's. */
CASE(own_timer_on_every_tick)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF};
    timer_t timer;

    event._sigev_un._tid = gettid();
    CHECK(signal(SIGPROF, count) == SIG_DFL);
    CHECK(timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0);
    CHECK(timer_settime(timer, 0, &(struct itimerspec){{0, US}, {0, US}}, NULL) == 0);
    read_zeros(80 * MS);
    KEEP_FRAME();
}

/* As Java does for a moment, to probe the CPU. */
CASE(alignment_checked)
{
    __asm__ volatile("lea -128(%rsp), %rsp; pushfq; orq $0x40000, (%rsp); popfq;"
                     "lea 128(%rsp), %rsp");
    SPIN(60000000);
    __asm__ volatile("lea -128(%rsp), %rsp; pushfq; andq $~0x40000, (%rsp); popfq;"
                     "lea 128(%rsp), %rsp");
    work();
}

static jmp_buf rescue;

static void jump_out(int number)
{
    longjmp(rescue, number);
}

CASE(jump_off_a_small_stack)
{
    static char space[32768];
    struct sigaction action = {.sa_handler = jump_out, .sa_flags = SA_ONSTACK | SA_NODEFER};

    CHECK(sigaltstack(&(stack_t){space, 0, sizeof space}, NULL) == 0);
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0);
    if (!setjmp(rescue))
        raise(SIGUSR1);
    work();
}

CASE(tiny_stack_set_raw)
{
    char *space = mmap(NULL, 8192, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(mprotect(space + 4096, 4096, PROT_READ | PROT_WRITE) == 0);
    printf("%ld\n", syscall(SYS_sigaltstack, &(stack_t){space + 4096, 0, 4096}, NULL));
    work();
}

/* Prints how many waits ended early, or nothing where there is no io_uring. */
CASE(waits_on_a_ring)
{
    struct io_uring_params parameters = {0};
    struct __kernel_timespec timeout = {0, 1};
    struct io_uring_getevents_arg argument = {.ts = (uintptr_t)&timeout};
    long ring = syscall(SYS_io_uring_setup, 8, &parameters);
    int interrupted = 0;

    if (ring < 0)
        return;
    for (int64_t end_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) + 200 * MS;
         clock_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns;)
        interrupted +=
            syscall(SYS_io_uring_enter, ring, 0, 1, IORING_ENTER_GETEVENTS | IORING_ENTER_EXT_ARG,
                    &argument, sizeof argument) == -1 &&
            errno == EINTR;
    printf("%d\n", interrupted);
}
