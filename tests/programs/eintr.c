/* Alternates short bursts of CPU with nanosleep, poll, epoll_wait and select, and
 * prints how many of those calls failed with EINTR: none should.
 * A right profile shows about 0.4 s of CPU time in burst, and little elsewhere. Each burst runs a
 * little over, so with an argument it tells their sum on stderr. */
#include "burn.h"
#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

enum { ROUNDS = 200 };

static int64_t burst_ns;

NAMED void burst(void)
{
    burst_ns -= clock_ns(CLOCK_THREAD_CPUTIME_ID);
    BURN(500 * US);
    burst_ns += clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

static int interrupted(int result)
{
    return result < 0 && errno == EINTR;
}

int main(int argc, char **argv)
{
    int in_sleep = 0, in_poll = 0, in_epoll = 0, in_select = 0;
    struct epoll_event event;
    int epoll = epoll_create1(0);

    (void)argv;
    CHECK(epoll >= 0);
    for (int round = 0; round < ROUNDS; round++) {
        burst();
        in_sleep += interrupted(nanosleep(&(struct timespec){0, 1 * MS}, NULL));
        burst();
        in_poll += interrupted(poll(NULL, 0, 1));
        burst();
        in_epoll += interrupted(epoll_wait(epoll, &event, 1, 1));
        burst();
        in_select += interrupted(select(0, NULL, NULL, NULL, &(struct timeval){0, 1000}));
    }
    printf("EINTR in %d calls each: nanosleep %d, poll %d, epoll_wait %d, select %d\n", ROUNDS,
           in_sleep, in_poll, in_epoll, in_select);
    if (argc > 1)
        fprintf(stderr, "%f\n", (double)burst_ns / 1e9);
    return 0;
}
