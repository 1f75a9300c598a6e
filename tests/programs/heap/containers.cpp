// Allocations through operator new and the standard containers.
#include <cstdio>
#include <new>
#include <vector>

struct alignas(64) Line {
    char bytes[64];
};

static void *volatile kept;

__attribute__((noipa)) static void fill()
{
    std::vector<double> values(1000);
    kept = values.data();
}

__attribute__((noipa)) static void forget()
{
    kept = new int[25];
    kept = new Line;
}

int main()
{
    fill();
    forget();
    try {
        kept = new char[1ULL << 60];
    } catch (const std::bad_alloc &) {
        std::puts("refused");
    }
    fill();
}
