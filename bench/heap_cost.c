/* heap_cost THREADS: the CPU time of a malloc and free, about 16 frames deep, in each thread. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { DEPTH = 12, PAIRS = 2000000, HELD = 1024, MOST_THREADS = 256 };

static double cpu_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* Blocks of many sizes, from two places, that each live for a while. */
static __attribute__((noinline)) double replace_blocks(void)
{
    void *volatile held[HELD] = {0};
    double start_ns = cpu_ns();

    for (size_t i = 0; i < PAIRS; i += 2) {
        free(held[i % HELD]);
        held[i % HELD] = malloc(16 + i % 500);
        free(held[i % HELD + 1]);
        held[i % HELD + 1] = malloc(48);
    }
    return (cpu_ns() - start_ns) / PAIRS;
}

static __attribute__((noinline)) double descend(int depth)
{
    volatile double pair_ns = depth ? descend(depth - 1) : replace_blocks();

    return pair_ns;
}

static void *work(void *pair_ns)
{
    *(double *)pair_ns = descend(DEPTH);
    return NULL;
}

int main(int count, char **words)
{
    long threads = count == 2 ? strtol(words[1], NULL, 10) : 0;
    pthread_t ids[MOST_THREADS];
    double pair_ns[MOST_THREADS], sum_ns = 0;

    if (threads < 1 || threads > MOST_THREADS)
        return 2;
    for (long i = 0; i < threads; i++)
        if (pthread_create(&ids[i], NULL, work, &pair_ns[i]) != 0)
            abort();
    for (long i = 0; i < threads; i++) {
        pthread_join(ids[i], NULL);
        sum_ns += pair_ns[i];
    }
    printf("pair %.1f\n", sum_ns / (double)threads);
    return 0;
}
