/* Calls `late` with 0, 1 and 2, each time under a count of its own if built with -DWITH_LIST, and
 * prints the outcome. It stops itself before the last round. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#ifdef WITH_LIST
#include <sonde.h>
#endif

static volatile double sum;

__attribute__((noipa)) void late(int round)
{
    sum += round;
}

__attribute__((noipa)) static void work(int round)
{
    /* Under `sonde count`, a sample is what notices a new breakpoint. */
    for (clock_t end = clock() + CLOCKS_PER_SEC / 5; round == 2 && clock() < end;)
        for (volatile int i = 0; i < 100000; i++)
            continue;
    late(round);
}

int main(void)
{
    for (int round = 0; round < 3; round++) {
        if (round == 2)
            raise(SIGUSR1);
#ifdef WITH_LIST
        struct sonde_counters *counters;
        int64_t flops = 0;

        sonde_counters_open("flops", &counters, NULL, 0);
        work(round);
        int error = sonde_counters_read(counters, &flops, 1);
        sonde_counters_close(counters);
        printf("round %d: %s\n", round, error ? strerror(-error) : flops == 1 ? "exact" : "wrong");
#else
        work(round);
#endif
    }
    return printf("sum %g\n", sum) < 0;
}
