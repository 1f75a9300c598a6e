// 80 ms of work in each of a std::thread and two OpenMP threads.
#include "../burn.h"

#include <thread>

extern "C" NAMED void work()
{
    BURN(80 * MS);
}

int main()
{
    std::thread(work).join();
#pragma omp parallel num_threads(2)
    work();
}
