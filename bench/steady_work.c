/* steady_work N: N thousand steps of arithmetic, for comparisons with a known answer. */
#include <stdint.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    uint64_t value = 1;

    for (long long steps = argc > 1 ? 1000 * atoll(argv[1]) : 0; steps > 0; steps--) {
        value = value * 6364136223846793005ULL + 1;
        __asm__ volatile("" : "+r"(value));
    }
    return 0;
}
