/* Two workers block every signal, as a server's do, and check afterwards that the
 * mask is as they set it and that no signal is waiting for them.
 * A right profile shows masked_work at 67 % and open_work at 33 %. */
#include "burn.h"
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

enum { WORKERS = 2 };

static atomic_int unblocked, waiting;

NAMED void masked_work(void)
{
    BURN(400 * MS);
}
NAMED void open_work(void)
{
    BURN(400 * MS);
}

static void *worker(void *unused)
{
    sigset_t all, now;

    sigfillset(&all);
    CHECK(pthread_sigmask(SIG_SETMASK, &all, NULL) == 0);
    masked_work();

    CHECK(pthread_sigmask(SIG_SETMASK, NULL, &now) == 0);
    for (int number = 1; number <= SIGRTMAX; number++)
        if (number != SIGKILL && number != SIGSTOP && sigismember(&all, number) == 1)
            unblocked += !sigismember(&now, number);
    waiting += sigtimedwait(&all, NULL, &(struct timespec){0, 0}) > 0;
    return unused;
}

int main(void)
{
    pthread_t threads[WORKERS];

    for (int i = 0; i < WORKERS; i++)
        CHECK(pthread_create(&threads[i], NULL, worker, NULL) == 0);
    open_work();
    for (int i = 0; i < WORKERS; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    printf("%d unblocked, %d waiting\n", unblocked, waiting);
    return unblocked || waiting;
}
