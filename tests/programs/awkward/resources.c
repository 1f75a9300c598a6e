/* A program that counts on its descriptor numbers, and on most of what its limits allow. */
#include "awkward.h"

#include <stdatomic.h>

static atomic_bool is_done;

static void *work_briefly(void *result)
{
    BURN(2 * MS);
    return result;
}

static void *start_threads(void *result)
{
    for (int i = 0; i < 100; i++)
        run_thread(work_briefly);
    run_thread(work_in_thread);
    is_done = true;
    return result;
}

CASE(lowest_descriptor)
{
    pthread_t starter;
    int file = open("/dev/null", O_WRONLY), lowest = dup(file);

    CHECK(close(lowest) == 0 && pthread_create(&starter, NULL, start_threads, NULL) == 0);
    for (long round = 0; !is_done; round++) {
        CHECK((round % 2 ? dup(file) : dup2(file, lowest)) == lowest);
        CHECK(write(lowest, "x", 1) == 1 && close(lowest) == 0);
        SPIN(2000);
    }
    CHECK(pthread_join(starter, NULL) == 0);
}

static void *idle(void *result)
{
    pause();
    return result;
}

static void start_idle_threads(int count)
{
    pthread_attr_t small;
    pthread_t thread;

    CHECK(pthread_attr_init(&small) == 0 && pthread_attr_setstacksize(&small, 64 << 10) == 0);
    for (int i = 0; i < count; i++)
        CHECK(pthread_create(&thread, &small, idle, NULL) == 0);
}

/* Their stacks take three quarters of the limit. */
CASE(many_threads_in_little_space)
{
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){96 << 20, 96 << 20}) == 0);
    start_idle_threads(1000);
    work();
}

CASE(many_threads_in_little_data)
{
    CHECK(setrlimit(RLIMIT_DATA, &(struct rlimit){96 << 20, 96 << 20}) == 0);
    start_idle_threads(1000);
    work();
}

CASE(many_threads_and_timers)
{
    timer_t timer;

    limit_queued_signals(1000);
    start_idle_threads(1000);
    usleep(100000);
    for (int i = 0; i < 990; i++)
        CHECK(timer_create(CLOCK_MONOTONIC, NULL, &timer) == 0);
    work();
}
