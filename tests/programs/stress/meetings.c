/* Cases in which sonde's modes could get in the way of each other, or of the program. */
#include "../waits/cases.h"

#include <sonde.h>
#include <stdatomic.h>

static atomic_int stop;

static void *spin(void *unused)
{
    while (!stop)
        SPIN(10000);
    return unused;
}

/* Run with --trigger timer, since opening a perf event does borrow a descriptor. */
static void lowest_descriptor(void)
{
    int lowest = dup(0);
    pthread_t thread = start(spin, NULL);

    close(lowest);
    for (int64_t end = clock_ns(CLOCK_PROCESS_CPUTIME_ID) + 600 * MS;
         clock_ns(CLOCK_PROCESS_CPUTIME_ID) < end;)
        for (int i = 0; i < 100; i++)
            CHECK(syscall(SYS_dup, 0) == lowest && syscall(SYS_close, lowest) == 0);
    stop = 1;
    pthread_join(thread, NULL);
}

/* The memory is gone again before the end. */
static void passing_memory(void)
{
    enum { BYTES = 64 << 20 };
    char *volatile block = malloc(BYTES);

    explicit_bzero(block, BYTES);
    for (int i = 0; i < 15; i++) {
        BURN(10 * MS);
        usleep(20000);
    }
    free(block);
}

static void *allocate_and_wait(void *unused)
{
    SONDE_SCOPE("cancelled");
    for (;;) {
        void *volatile block = malloc(100);
        free(block);
        usleep(10);
    }
    return unused;
}

NAMED void in_child(void)
{
    static void *volatile leaked;

    SONDE_SCOPE("child");
    leaked = malloc(77);
    CHECK(leaked != NULL && usleep(100) == 0);
}

/* Forks 20 times beside threads that are inside the heap and waits, cancels those, and exits while
 * the last two still run. */
static void fork_cancel_exit(void)
{
    for (int i = 0; i < 20; i++) {
        pthread_t thread = start(allocate_and_wait, NULL);
        int status;
        void *result;

        BURN(300 * US);
        pid_t child = fork();
        if (child == 0) {
            in_child();
            exit(0);
        }
        CHECK(waitpid(child, &status, 0) == child && status == 0);
        CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
        CHECK(result == PTHREAD_CANCELED);
    }
    start(allocate_and_wait, NULL);
    start(spin, NULL);
    BURN(5 * MS);
}

NAMED void branch(unsigned path, int depth)
{
    if (depth == 0) {
        void *volatile block = malloc(8);
        free(block);
    } else if (path & 1) {
        branch(path >> 1, depth - 1);
        __asm__ volatile("nop");
    } else {
        branch(path >> 1, depth - 1);
        KEEP_FRAME();
    }
}

static void *be_late(void *unused)
{
    SONDE_SCOPE("late");
    usleep(100);
    return unused;
}

/* Fills a small stream with the heap's stacks, and then runs $LATE_THREADS threads. */
static void late_threads(void)
{
    const char *count = getenv("LATE_THREADS");

    CHECK(count != NULL);
    for (unsigned path = 0; path < 1 << 14; path++)
        branch(path, 14);
    for (int left = atoi(count); left > 0; left--)
        pthread_join(start(be_late, NULL), NULL);
}

MAIN(CASE(lowest_descriptor), CASE(passing_memory), CASE(fork_cancel_exit), CASE(late_threads))
