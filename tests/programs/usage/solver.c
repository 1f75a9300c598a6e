/* The program of the examples in --help: about 50 ms of CPU time in relax, inside the region
 * "solve". */
#include <sonde.h>
#include <time.h>

static volatile double field;

static __attribute__((noinline)) void relax(void)
{
    for (int i = 0; i < 200000; i++)
        field = field * 0.5 + 1;
}

int main(void)
{
    sonde_begin("solve");
    while (clock() < CLOCKS_PER_SEC / 20)
        relax();
    return sonde_end("solve");
}
