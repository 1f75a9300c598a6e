// A std::mutex that is held across a sleep, through a class of the program's own.
#include <mutex>
#include <thread>
#include <unistd.h>

static std::mutex table_lock;

struct Access {
    std::lock_guard<std::mutex> guard;
    Access() : guard(table_lock)
    {
    }
};

__attribute__((noinline)) void update_table()
{
    Access access; // the guard
    usleep(5000);
}

static void updater()
{
    for (int i = 0; i < 20; i++)
        update_table();
}

int main()
{
    std::thread first(updater), second(updater);

    first.join();
    second.join();
}
