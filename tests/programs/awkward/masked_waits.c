/* Waits under a signal mask of their own. The second argument names the call, and a third makes it
 * through syscall. */
#include "awkward.h"

#include <poll.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <sys/epoll.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

enum { MASK_BYTES = 8 };

static const sigset_t none;
static volatile sig_atomic_t calls;

static void count(int number)
{
    calls += number > 0;
}

static bool is(const char *call)
{
    return strcmp(arguments[2], call) == 0;
}

static long wait_raw(int set, struct timespec timeout, const sigset_t *mask)
{
    struct epoll_event event;

    if (is("ppoll"))
        return syscall(SYS_ppoll, NULL, 0L, &timeout, mask, (long)MASK_BYTES);
    if (is("pselect"))
        return syscall(SYS_pselect6, 0L, NULL, NULL, NULL, &timeout,
                       (long[]){(long)mask, MASK_BYTES});
    if (is("epoll_pwait"))
        return syscall(SYS_epoll_pwait, set, &event, 1L, timeout.tv_sec * 1000, mask,
                       (long)MASK_BYTES);
    if (is("epoll_pwait2"))
        return syscall(SYS_epoll_pwait2, set, &event, 1L, &timeout, mask, (long)MASK_BYTES);
    return syscall(SYS_rt_sigsuspend, mask, (long)MASK_BYTES);
}

static long wait_for(time_t seconds, const sigset_t *mask)
{
    static int set;
    const struct timespec timeout = {.tv_sec = seconds};
    struct epoll_event event;

    set = set ? set : epoll_create1(0);
    if (arguments[3])
        return wait_raw(set, timeout, mask);
    if (is("ppoll"))
        return ppoll(NULL, 0, &timeout, mask);
    if (is("pselect"))
        return pselect(0, NULL, NULL, NULL, &timeout, mask);
    if (is("epoll_pwait"))
        return epoll_pwait(set, &event, 1, (int)seconds * 1000, mask);
    if (is("epoll_pwait2"))
        return epoll_pwait2(set, &event, 1, &timeout, mask);
    return is("sigpause") ? sigpause(SIGUSR1) : sigsuspend(mask);
}

static void handle_and_hold(int number, void (*handler)(int))
{
    CHECK(signal(number, handler) == SIG_DFL && sighold(number) == 0);
}

static void check_one_handler_ends_wait(void)
{
    int before = calls;

    CHECK(wait_for(10, &none) == -1 && errno == EINTR);
    CHECK(calls == before + 1);
}

/* Long enough for many ticks to fall inside the waits. */
#define FOR_MANY_TICKS                                                  \
    for (int64_t end_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) + 300 * MS; \
         clock_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns;)

/* The kernel delivers a thread's signals, such as a tick's, before those of the process. */
CASE(ended_by_signal_to_process)
{
    handle_and_hold(SIGUSR1, count);
    FOR_MANY_TICKS
    {
        CHECK(kill(getpid(), SIGUSR1) == 0);
        check_one_handler_ends_wait();
    }
    work();
}

CASE(counted)
{
    handle_and_hold(SIGUSR1, count);
    for (int i = 0; i < 100003; i++) {
        CHECK(kill(getpid(), SIGUSR1) == 0);
        check_one_handler_ends_wait();
    }
}

/* Each wait takes one, also when a tick falls in the return from its handler. */
CASE(ended_by_queued_signals)
{
    enum { QUEUED = 4 };

    handle_and_hold(SIGRTMIN, count);
    FOR_MANY_TICKS
    {
        for (int i = 0; i < QUEUED; i++)
            CHECK(raise(SIGRTMIN) == 0);
        for (int i = 0; i < QUEUED; i++)
            check_one_handler_ends_wait();
    }
    work();
}

/* The kernel restarts the wait, unless a handler runs. */
CASE(lets_in_ignored)
{
    CHECK(sighold(SIGWINCH) == 0);
    FOR_MANY_TICKS
    {
        CHECK(raise(SIGWINCH) == 0);
        errno = EDOM;
        CHECK(wait_for(0, &none) == 0 && errno == EDOM);
    }
    work();
}

CASE(has_no_mask_or_a_bad_one)
{
    CHECK(wait_for(0, NULL) == 0);
    CHECK(wait_for(0, (sigset_t *)MASK_BYTES) == -1 && errno == EFAULT);
    CHECK(syscall(SYS_pselect6, 0L, NULL, NULL, NULL, NULL, (long)MASK_BYTES) == -1);
    work();
}

static jmp_buf rescue;

static void work_and_jump(int number)
{
    work();
    longjmp(rescue, number);
}

CASE(left_by_a_jump)
{
    handle_and_hold(SIGUSR1, work_and_jump);
    CHECK(raise(SIGUSR1) == 0);
    if (!setjmp(rescue))
        CHECK(!wait_for(10, &none) && false);
    work();
}

static atomic_bool is_waiting;

static void *wait_again_and_again(void *seconds)
{
    for (;; is_waiting = true)
        wait_for((time_t)seconds, &none);
    return NULL;
}

/* The request comes at any point of a wait that returns at once, or during one that does not. */
CASE(cancelled)
{
    for (long i = 0; i < 300; i++) {
        pthread_t thread;
        void *result;

        is_waiting = i % 10 == 0;
        CHECK(pthread_create(&thread, NULL, wait_again_and_again, (void *)(is_waiting * 60L)) == 0);
        do
            usleep(100);
        while (!is_waiting);
        CHECK(pthread_cancel(thread) == 0);
        CHECK(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
    }
    int type;
    CHECK(wait_for(0, &none) == 0 && pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &type) == 0);
    CHECK(type == PTHREAD_CANCEL_DEFERRED);
    work();
}

CASE(polls_many_files)
{
    static struct pollfd files[1000];
    int ends[2];

    CHECK(pipe(ends) == 0);
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        files[i] = (struct pollfd){.fd = ends[0], .events = POLLIN};
    FOR_MANY_TICKS
    {
        for (int i = 0; i < 20; i++)
            CHECK(ppoll(files, sizeof files / sizeof *files, &(struct timespec){0}, &none) == 0);
    }
}
