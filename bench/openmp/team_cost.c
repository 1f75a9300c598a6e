/* Prints the nanoseconds of an empty parallel region and of a barrier, on two threads. */
#include <omp.h>
#include <stdio.h>

enum { TIMES = 50000 };

static void regions(void)
{
    for (int i = 0; i < TIMES; i++) {
#pragma omp parallel num_threads(2)
        __asm__ volatile("");
    }
}

static void barriers(void)
{
#pragma omp parallel num_threads(2)
    for (int i = 0; i < TIMES; i++) {
#pragma omp barrier
    }
}

static void report(const char *name, void (*run)(void))
{
    double start = omp_get_wtime();

    run();
    printf("%s %.0f\n", name, (omp_get_wtime() - start) / TIMES * 1e9);
}

int main(void)
{
    report("region", regions);
    report("barrier", barriers);
    return 0;
}
