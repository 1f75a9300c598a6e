// Starts thousands of short threads in batches, each computing a Fibonacci number.
//
//     sonde record -- thread-limit 30 4 500
//     sonde report --view threads
//
// fibonacci is on top of the profile, and every thread is in it, however short its life.
#include <algorithm>
#include <charconv>
#include <chrono>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#ifndef MAX_THREADS
#define MAX_THREADS 4000
#endif

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

// The last Fibonacci number that fits in 64 bits.
constexpr int LARGEST_N = 93;

struct Options {
    int n = 35;
    int concurrency = static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
    int total = 2 * MAX_THREADS;
};

struct Totals {
    std::mutex mutex;
    Seconds time{};
    int threads = 0;
    std::uint64_t answer = 0;
};

[[gnu::noinline]] static std::uint64_t fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static void work(int n, Totals &totals)
{
    const auto start = Clock::now();
    // Being volatile keeps the compiler from moving the call past the clock's second reading.
    const volatile std::uint64_t answer = fibonacci(n);
    const Seconds time = Clock::now() - start;

    const std::lock_guard<std::mutex> lock(totals.mutex);
    totals.time += time;
    totals.threads++;
    totals.answer = answer;
}

// Returns false if a thread could not start; those that did have ended either way.
static bool run_batch(int size, int n, Totals &totals)
{
    std::vector<std::thread> threads;
    bool started = true;

    try {
        for (int i = 0; i < size; i++)
            threads.emplace_back(work, n, std::ref(totals));
    } catch (const std::system_error &error) {
        std::fprintf(stderr, "thread-limit: cannot start a thread: %s\n", error.what());
        started = false;
    }
    for (std::thread &thread : threads)
        thread.join();
    return started;
}

static bool parse_number(const char *name, const char *text, int least, int most, int &number)
{
    const char *end = text + std::strlen(text);
    const auto [stop, error] = std::from_chars(text, end, number);

    if (error == std::errc() && stop == end && number >= least && number <= most)
        return true;
    std::fprintf(stderr, "thread-limit: %s needs a whole number from %d to %d, not '%s'\n", name,
                 least, most, text);
    return false;
}

// Reports every bad argument, not only the first.
static bool parse_options(int argc, char **argv, Options &options)
{
    bool good = true;

    if (argc > 1)
        good &= parse_number("N", argv[1], 0, LARGEST_N, options.n);
    if (argc > 2)
        good &= parse_number("CONCURRENCY", argv[2], 1, INT_MAX, options.concurrency);
    if (argc > 3)
        good &= parse_number("TOTAL", argv[3], 1, INT_MAX, options.total);
    for (int i = 4; i < argc; i++) {
        std::fprintf(stderr, "thread-limit: unexpected argument '%s'\n", argv[i]);
        good = false;
    }
    return good;
}

static void print_usage(std::FILE *to)
{
    const Options defaults;

    std::fprintf(to,
                 "usage: thread-limit [N [CONCURRENCY [TOTAL]]]\n"
                 "  N            the Fibonacci number that each thread computes (%d)\n"
                 "  CONCURRENCY  threads in a batch (%d, the CPU count)\n"
                 "  TOTAL        threads in all (%d)\n",
                 defaults.n, defaults.concurrency, defaults.total);
}

int main(int argc, char **argv)
{
    Options options;
    Totals totals;

    if (argc > 1 && (std::strcmp(argv[1], "-h") == 0 || std::strcmp(argv[1], "--help") == 0)) {
        print_usage(stdout);
        return 0;
    }
    if (!parse_options(argc, argv, options)) {
        print_usage(stderr);
        return 2;
    }

    const auto start = Clock::now();
    for (int left = options.total; left > 0; left -= options.concurrency)
        if (!run_batch(std::min(left, options.concurrency), options.n, totals))
            return 1;
    const Seconds wall = Clock::now() - start;

    std::printf("fibonacci(%d) = %ju in each of %d threads, %d at a time\n", options.n,
                static_cast<std::uintmax_t>(totals.answer), totals.threads, options.concurrency);
    std::printf("mean time a thread: %.3f ms\n", 1e3 * totals.time.count() / totals.threads);
    std::printf("throughput: %.1f threads/s\n", totals.threads / wall.count());
    return 0;
}
