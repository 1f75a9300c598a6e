/* A program that uses SIGURG in every way, as Go's run time and PostgreSQL do. */
#include "awkward.h"

#include <netinet/in.h>
#include <poll.h>
#include <spawn.h>
#include <sys/epoll.h>
#include <sys/socket.h>

static volatile sig_atomic_t received;
static sigset_t urgent, none;

static void count(int number)
{
    received += number == SIGURG;
}

static void block(void)
{
    sigaddset(&urgent, SIGURG);
    CHECK(sigprocmask(SIG_BLOCK, &urgent, NULL) == 0);
}

static bool is_blocked(void)
{
    sigset_t mask;

    return pthread_sigmask(SIG_BLOCK, NULL, &mask) == 0 && sigismember(&mask, SIGURG);
}

static bool is_pending(void)
{
    sigset_t pending;

    return sigpending(&pending) == 0 && sigismember(&pending, SIGURG);
}

CASE(handled)
{
    CHECK(signal(SIGURG, count) == SIG_DFL);
    work();
    CHECK(received == 0 && raise(SIGURG) == 0 && kill(getpid(), SIGURG) == 0 && received == 2);
    CHECK(signal(SIGURG, SIG_DFL) == count);
}

CASE(awaited)
{
    int number = 0;

    block();
    CHECK(!is_pending() && kill(getpid(), SIGURG) == 0 && is_pending());
    CHECK(sigwait(&urgent, &number) == 0 && number == SIGURG);
    work();
    CHECK(!is_pending() && is_blocked());
}

static void send_soon(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGURG};
    timer_t timer;

    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    CHECK(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 5 * MS}, NULL) == 0);
}

CASE(suspended)
{
    signal(SIGURG, count);
    block();
    CHECK(raise(SIGURG) == 0 && received == 0);
    BURN(10 * MS);
    CHECK(sigsuspend(&none) == -1 && received == 1);
    send_soon();
    CHECK(sigsuspend(&none) == -1 && received == 2);
    send_soon();
    CHECK(ppoll(NULL, 0, NULL, &none) == -1 && received == 3);
    send_soon();
    CHECK(pselect(0, NULL, NULL, NULL, NULL, &none) == -1 && received == 4);
    send_soon();
    CHECK(epoll_pwait(epoll_create1(0), &(struct epoll_event){0}, 1, -1, &none) == -1);
    CHECK(received == 5);
    for (int i = 0; i < 30000; i++)
        CHECK(ppoll(NULL, 0, &(struct timespec){0}, &none) == 0);
    work();
    CHECK(is_blocked());
}

CASE(out_of_band)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr *name = (struct sockaddr *)&address;
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0), sender = socket(AF_INET, SOCK_STREAM, 0);

    CHECK(bind(listener, name, size) == 0 && listen(listener, 1) == 0);
    CHECK(getsockname(listener, name, &size) == 0 && connect(sender, name, size) == 0);
    CHECK(fcntl(accept(listener, NULL, NULL), F_SETOWN, getpid()) == 0);
    signal(SIGURG, count);
    CHECK(send(sender, "!", 1, MSG_OOB) == 1);
    work();
    CHECK(received == 1);
}

CASE(expect_blocked)
{
    CHECK(is_blocked());
    work();
    CHECK(!is_pending());
}

static void *expect_in_thread(void *result)
{
    expect_blocked();
    return result;
}

CASE(inherited)
{
    char *command[] = {arguments[0], "expect_blocked", NULL};
    pid_t child;

    block();
    run_thread(expect_in_thread);
    CHECK(posix_spawn(&child, command[0], NULL, NULL, command, environ) == 0);
    await(child);
    if ((child = vfork()) == 0)
        _exit(execv(command[0], command));
    await(child);
    execv(command[0], command);
    abort();
}

/* As the threads of a Go program do. */
CASE(raw_unblock)
{
    sigset_t all;

    signal(SIGURG, count);
    CHECK(sigfillset(&all) == 0 && sigprocmask(SIG_SETMASK, &all, NULL) == 0);
    CHECK(syscall(SYS_rt_sigprocmask, SIG_SETMASK, &none, NULL, sizeof(long)) == 0);
    CHECK(raise(SIGURG) == 0 && received == 1);
    work();
}
