/* Work that the scheduler's tick misjudges on a crowded core.
 *   threads N US  N threads in turn, each US microseconds in `first` and then as long in `second`.
 *   phases        200 ms in `first`, then a line on stdout, then 400 ms in `second`.
 *   naps          400 turns of 100 us with naps between them, then 400 ms in `second`.
 *   late          400 ms in `second`, a line on stdout, then 200 ms in `first`. */
#include "burn.h"
#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

static int64_t half_ns, rounds;

/* A thread that does not read its clock loses the CPU only at a tick. */
#define SPEND(ns)         \
    do {                  \
        if (rounds)       \
            SPIN(rounds); \
        else              \
            BURN(ns);     \
    } while (0)

NAMED void first(void)
{
    SPEND(200 * MS);
}

NAMED void second(void)
{
    SPEND(400 * MS);
}

static void *run(void *result)
{
    first();
    second();
    return result;
}

static void run_threads(long count)
{
    int64_t start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    pthread_t thread;

    SPIN(5 * MS);
    rounds = 5 * MS * half_ns / (clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns);
    while (count--)
        CHECK(pthread_create(&thread, NULL, run, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

int main(int argc, char **argv)
{
    if (argc == 4 && strcmp(argv[1], "threads") == 0) {
        half_ns = strtol(argv[3], NULL, 10) * US;
        run_threads(strtol(argv[2], NULL, 10));
        return 0;
    }
    if (argc == 2 && strcmp(argv[1], "naps") == 0) {
        for (int i = 0; i < 400; i++) {
            BURN(100 * US);
            usleep(2000);
        }
        second();
        return 0;
    }
    CHECK(argc == 2);
    bool is_late = strcmp(argv[1], "late") == 0;
    (is_late ? second : first)();
    CHECK(puts("half way") >= 0 && fflush(stdout) == 0);
    (is_late ? first : second)();
    return 0;
}
