// Four threads throw and catch exceptions through eight frames with destructors,
// then leave by pthread_exit. Every catch and destructor must be counted.
// A right profile shows the time in the C++ unwinder, under throw_loop.
#include "burn.h"
#include <atomic>
#include <pthread.h>
#include <stdexcept>

constexpr int THREADS = 4, THROWS = 15000 / HASTE, DEPTH = 8;

static std::atomic<long> caught, destroyed, exited;

struct Counted {
    std::atomic<long> &counter;
    ~Counted()
    {
        counter++;
    }
};

NAMED void throw_from(int depth)
{
    Counted guard{destroyed};
    if (depth == 1)
        throw std::runtime_error("expected");
    if (depth > 1)
        throw_from(depth - 1);
}

NAMED void throw_loop()
{
    for (int i = 0; i < THROWS; i++) {
        try {
            throw_from(DEPTH);
        } catch (const std::runtime_error &) {
            caught++;
        }
    }
}

static void *worker(void *)
{
    Counted guard{exited};
    throw_loop();
    pthread_exit(nullptr);
}

int main()
{
    pthread_t threads[THREADS];
    for (pthread_t &thread : threads)
        CHECK(pthread_create(&thread, nullptr, worker, nullptr) == 0);
    for (pthread_t thread : threads)
        CHECK(pthread_join(thread, nullptr) == 0);
    printf("caught %ld, destroyed %ld, exited %ld\n", caught.load(), destroyed.load(),
           exited.load());
    return !(caught == THREADS * THROWS && destroyed == caught * DEPTH && exited == THREADS);
}
