// Each hold_* function keeps a lock while another thread waits for it. They share the library's
// code, so only the calls above that code tell them apart.
#include <atomic>
#include <chrono>
#include <fstream>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <ucontext.h>

#define NAMED extern "C" __attribute__((noinline))

static std::mutex plain, other;
static std::recursive_mutex recursive;
static std::shared_timed_mutex shared;
static std::atomic<bool> is_held, is_wanted;

static void linger()
{
    is_held = true;
    while (!is_wanted)
        std::this_thread::yield();
    std::this_thread::sleep_for(std::chrono::milliseconds(60));
}

#define CASE(name, mutex, take, release)               \
    NAMED void hold_##name()                           \
    {                                                  \
        take;                                          \
        linger();                                      \
        release;                                       \
    }                                                  \
    NAMED void want_##name()                           \
    {                                                  \
        while (!is_held)                               \
            std::this_thread::yield();                 \
        is_wanted = true;                              \
        std::lock_guard<decltype(mutex)> guard(mutex); \
    }

CASE(direct, plain, plain.lock(), plain.unlock())
CASE(guard, plain, std::lock_guard<decltype(plain)> guard(plain), )
CASE(unique, plain, std::unique_lock<decltype(plain)> guard(plain), )
CASE(tried, plain, std::unique_lock<decltype(plain)> guard(plain, std::try_to_lock), )
CASE(recursive, recursive, std::unique_lock<decltype(recursive)> guard(recursive), )
CASE(reader, shared, std::shared_lock<decltype(shared)> guard(shared), )
CASE(writer, shared, std::unique_lock<decltype(shared)> guard(shared), )

static void contend(void (*hold)(), void (*want)())
{
    is_held = is_wanted = false;
    std::thread waiter(want);
    hold();
    waiter.join();
}

static void take_other()
{
    std::lock_guard<decltype(other)> guard(other);
}

static void lock_on_another_stack()
{
    static char stack[1 << 16];
    ucontext_t coroutine, back;

    getcontext(&coroutine);
    coroutine.uc_stack = {stack, 0, sizeof stack};
    coroutine.uc_link = &back;
    makecontext(&coroutine, take_other, 0);
    swapcontext(&back, &coroutine);
}

NAMED void write_title(std::ostream &file)
{
    file << "title" << std::endl;
    __asm__ volatile(""); // no tail call
}

NAMED void write_lines()
{
    std::ofstream file("lines");

    for (int i = 0; i < 20000; i++) {
        if (i % 10 == 0)
            write_title(file);
        file << "line" << std::endl;
    }
}

int main()
{
    contend(hold_direct, want_direct);
    contend(hold_guard, want_guard);
    contend(hold_unique, want_unique);
    contend(hold_tried, want_tried);
    contend(hold_recursive, want_recursive);
    contend(hold_reader, want_reader);
    contend(hold_writer, want_writer);
    lock_on_another_stack();
    write_lines();
}
