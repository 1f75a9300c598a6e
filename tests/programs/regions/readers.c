/* Reads all trees while other threads grow them and slip. For ThreadSanitizer. */
#include "common.h"

#include <pthread.h>
#include <stdatomic.h>

enum { WRITERS = 3, STEPS = 6000 };

static atomic_int finished;

static void *write_regions(void *unused)
{
    char name[32];

    for (int i = 0; i < STEPS; i++) {
        SONDE_SCOPE("step");
        snprintf(name, sizeof name, "part_%d", i * 7 % (1 + i / 20));
        sonde_begin(name);
        sonde_begin("crossed");
        if (i % 5)
            sonde_end("crossed");
        sonde_end(name);
        if (i % 10 == 0)
            sonde_end("crossed");
    }
    sonde_begin("left");
    atomic_fetch_add_explicit(&finished, 1, memory_order_relaxed);
    return unused;
}

int main(void)
{
    pthread_t writers[WRITERS];
    FILE *sink = fopen("/dev/null", "w");

    for (int i = 0; i < WRITERS; i++)
        CHECK(pthread_create(&writers[i], NULL, write_regions, NULL) == 0);
    for (uint64_t seen = 0; atomic_load_explicit(&finished, memory_order_relaxed) < WRITERS;) {
        uint64_t calls = query("step", SONDE_ALL_THREADS).calls;
        CHECK(calls >= seen && sonde_print(sink) == 0);
        seen = calls;
    }
    for (int i = 0; i < WRITERS; i++)
        pthread_join(writers[i], NULL);
    CHECK(query("step", SONDE_ALL_THREADS).calls == (uint64_t)WRITERS * STEPS);
    return 0;
}
