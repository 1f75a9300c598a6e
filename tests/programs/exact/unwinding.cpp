/* Destructors must run when translated code throws or is cancelled. */
#include "check.h"

#include <atomic>
#include <pthread.h>
#include <unistd.h>

static std::atomic<int> destroyed, ready;

struct Guard {
    ~Guard()
    {
        destroyed++;
    }
};

static APART void throw_from(int depth)
{
    Guard guard;

    if (depth == 0)
        throw 7;
    throw_from(depth - 1);
}

static void throw_and_catch()
{
    try {
        throw_from(9);
    } catch (int value) {
        CHECK_EQUAL(value, 7);
    }
}

static void exceptions()
{
    throw_and_catch();
    CHECK_EQUAL(instructions_of(throw_and_catch), instructions_of(throw_and_catch));
    CHECK_EQUAL(destroyed, 30);
}

static void *wait_counted(void *)
{
    Guard guard;

    CHECK_EQUAL(exact_start(), EXACT_WHOLE);
    ready = 1;
    for (;;)
        pause();
}

static void cancel_thrice(void *(*routine)(void *))
{
    for (int round = 1; round <= 3; round++) {
        pthread_t thread;
        void *result;
        pthread_create(&thread, nullptr, routine, nullptr);
        while (!ready.exchange(0))
            usleep(1000);
        usleep(20000);
        pthread_cancel(thread);
        pthread_join(thread, &result);
        CHECK(result == PTHREAD_CANCELED);
        CHECK_EQUAL(destroyed, round);
    }
}

static void cancellation()
{
    cancel_thrice(wait_counted);
}

static APART void spin_for(long rounds)
{
    for (volatile long i = 0; i < rounds; i++)
        continue;
}

static void *spin_counted(void *)
{
    Guard guard;

    CHECK_EQUAL(exact_start(), EXACT_WHOLE);
    for (clock_t end = clock() + CLOCKS_PER_SEC / 20; clock() < end;)
        spin_for(1000000);
    ready = 1;
    for (;;)
        pause();
}

static void busy_cancellation()
{
    cancel_thrice(spin_counted);
}

int main(int argc, char **argv)
{
    static const test_case cases[] = {{"exceptions", exceptions},
                                      {"cancellation", cancellation},
                                      {"busy-cancellation", busy_cancellation}};

    return run_case(cases, COUNT_OF(cases), argv[argc - 1]);
}
