/* The main thread works for 0.4 s in turns of 60 us, between which it waits for another thread's
 * answer, and then for 0.4 s on end. */
#include "burn.h"

#include <pthread.h>
#include <semaphore.h>

static sem_t question, answer;

static void *give_answers(void *unused)
{
    while (sem_wait(&question) == 0) {
        BURN(10 * US);
        sem_post(&answer);
    }
    return unused;
}

NAMED static void in_turns(void)
{
    int64_t end_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) + 400 * MS;

    while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns) {
        BURN(60 * US);
        CHECK(sem_post(&question) == 0 && sem_wait(&answer) == 0);
    }
}

NAMED static void on_end(void)
{
    BURN(400 * MS);
}

int main(void)
{
    pthread_t partner;

    CHECK(sem_init(&question, 0, 0) == 0 && sem_init(&answer, 0, 0) == 0);
    CHECK(pthread_create(&partner, NULL, give_answers, NULL) == 0);
    in_turns();
    on_end();
    return 0;
}
