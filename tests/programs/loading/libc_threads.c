/* Makes glibc start threads of its own. Right: 20 timers' functions on_timer_N burn 10 ms each;
 * on_message, on_read and on_address burn 50 ms each; the asynchronous reads take kernel time. */
#define _GNU_SOURCE
#include "../burn.h"

#include <aio.h>
#include <fcntl.h>
#include <mqueue.h>
#include <netdb.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

static sem_t done;

#define NOTIFIED(name, ms)                     \
    NAMED static void name(union sigval value) \
    {                                          \
        CHECK(value.sival_ptr == &done);       \
        BURN((ms)*MS);                         \
        sem_post(&done);                       \
    }
#define FIVE(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4)
#define TWENTY(X) FIVE(X, 1) FIVE(X, 2) FIVE(X, 3) FIVE(X, 4)
#define DEFINE(n) NOTIFIED(on_timer_##n, 10)
#define LIST(n) on_timer_##n,

TWENTY(DEFINE)
NOTIFIED(on_message, 50)
NOTIFIED(on_read, 50)
NOTIFIED(on_address, 50)

static struct sigevent calling(void (*function)(union sigval))
{
    return (struct sigevent){.sigev_notify = SIGEV_THREAD,
                             .sigev_value.sival_ptr = &done,
                             .sigev_notify_function = function};
}

static void timers(void)
{
    static void (*const functions[])(union sigval) = {TWENTY(LIST)};

    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        struct sigevent event = calling(functions[i]);
        timer_t timer;

        CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL);
        CHECK(sem_wait(&done) == 0);
    }
}

static void message(void)
{
    struct sigevent event = calling(on_message);
    char name[32];

    snprintf(name, sizeof name, "/sonde-test-%d", getpid());
    mqd_t queue =
        mq_open(name, O_CREAT | O_RDWR, 0600, &(struct mq_attr){.mq_maxmsg = 1, .mq_msgsize = 8});
    mq_unlink(name);
    CHECK(mq_notify(queue, &event) == 0 && mq_send(queue, "m", 1, 0) == 0);
    CHECK(sem_wait(&done) == 0);
}

static void reads(void)
{
    static char buffer[1 << 24];
    struct aiocb request = {.aio_fildes = open("/dev/urandom", O_RDONLY),
                            .aio_buf = buffer,
                            .aio_nbytes = sizeof buffer,
                            .aio_sigevent = calling(on_read)};

    CHECK(aio_read(&request) == 0 && sem_wait(&done) == 0 && aio_return(&request) > 0);
}

static void address(void)
{
    struct addrinfo hints = {.ai_flags = AI_NUMERICHOST};
    struct gaicb request = {.ar_name = "127.0.0.1", .ar_request = &hints}, *list = &request;
    struct sigevent event = calling(on_address);

    CHECK(getaddrinfo_a(GAI_NOWAIT, &list, 1, &event) == 0 && sem_wait(&done) == 0);
    CHECK(gai_error(&request) == 0);
}

int main(void)
{
    sem_init(&done, 0, 0);
    reads();
    address();
    message();
    timers();
}
