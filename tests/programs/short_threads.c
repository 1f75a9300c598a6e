/* Runs 8000 threads (or argv[1]), two at a time, for about 200 us each; the main
 * thread then burns as much CPU time as they did together.
 * A right profile shows short_work and main_work with equal time. That is 1.6 s or
 * more, and stderr says how much. */
#include "burn.h"
#include <pthread.h>

enum { BATCH = 2 };

NAMED void short_work(void)
{
    BURN(200 * US);
}
NAMED void main_work(int64_t ns)
{
    BURN(ns);
}

static void *worker(void *spent)
{
    int64_t start = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    short_work();
    *(int64_t *)spent = clock_ns(CLOCK_THREAD_CPUTIME_ID) - start;
    return NULL;
}

int main(int argc, char **argv)
{
    int count = argc > 1 ? atoi(argv[1]) : 8000;
    int64_t total = 0;
    int started;

    for (started = 0; started < count; started += BATCH) {
        pthread_t threads[BATCH];
        int64_t spent[BATCH];
        for (int i = 0; i < BATCH; i++)
            CHECK(pthread_create(&threads[i], NULL, worker, &spent[i]) == 0);
        for (int i = 0; i < BATCH; i++) {
            CHECK(pthread_join(threads[i], NULL) == 0);
            total += spent[i];
        }
    }
    main_work(total);
    fprintf(stderr, "%.3f\n", (double)total / (1000 * MS));
    printf("%d threads\n", started);
    return 0;
}
