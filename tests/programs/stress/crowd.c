/* 3000 threads wake at once, and each allocates and frees 200 blocks at one place. Bare, that takes
 * a fraction of a second. A right profile has 600000 allocations in `jostle`. */
#include "../burn.h"
#include <pthread.h>

enum { THREADS = 3000, BLOCKS = 200, STACK = 64 * 1024 };

static pthread_barrier_t all_alive;

NAMED void *jostle(void *unused)
{
    pthread_barrier_wait(&all_alive);
    for (int i = 0; i < BLOCKS; i++) {
        void *volatile block = malloc(64);
        free(block);
    }
    return unused;
}

int main(void)
{
    static pthread_t threads[THREADS];
    pthread_attr_t attributes;

    pthread_barrier_init(&all_alive, NULL, THREADS);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], &attributes, jostle, NULL) == 0);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    return 0;
}
