/* Alternates short bursts of CPU with nanosleep, poll, epoll_wait and select, and
 * prints how many of those calls failed with EINTR: none should.
 * A right profile shows 0.4 s of CPU time in burst, and little elsewhere. */
#include "burn.h"
#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

enum { ROUNDS = 200 };

NAMED void burst(void)
{
    BURN(500 * US);
}

static int interrupted(int result)
{
    return result < 0 && errno == EINTR;
}

int main(void)
{
    int in_sleep = 0, in_poll = 0, in_epoll = 0, in_select = 0;
    struct epoll_event event;
    int epoll = epoll_create1(0);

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
    return 0;
}
