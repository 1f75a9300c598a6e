/* What the roofs must not be under. Prints the best rate of a second's trials.
 *
 *     roof_rivals dgemm          OpenBLAS's, in GFLOP/s, with $OPENBLAS_NUM_THREADS threads
 *     roof_rivals triad THREADS  a plain loop over arrays far larger than the caches, in GB/s */
#include "common/base/alloc.h"
#include "tool/launch/clock.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ORDER = 2000, LENGTH = 1 << 25, MOST_THREADS = 1024, ROW_MAJOR = 101, AS_IT_IS = 111 };

static double *a, *b, *c;
static size_t threads;
static void (*dgemm)(int, int, int, int, int, int, double, const double *, int, const double *, int,
                     double, double *, int);

static double multiply(void)
{
    dgemm(ROW_MAJOR, AS_IT_IS, AS_IT_IS, ORDER, ORDER, ORDER, 1, b, ORDER, c, ORDER, 0, a, ORDER);
    return 2.0 * ORDER * ORDER * ORDER;
}

static void *triad_part(void *first)
{
    size_t start = (size_t)((double *)first - a), end = start + LENGTH / threads;

    for (size_t i = start; i < end; i++)
        a[i] = b[i] + 3 * c[i];
    return NULL;
}

static double triad(void)
{
    pthread_t team[MOST_THREADS];
    size_t size = threads, part = LENGTH / size;

    for (size_t i = 0; i < size; i++)
        if (pthread_create(&team[i], NULL, triad_part, a + i * part) != 0)
            exit(1);
    for (size_t i = 0; i < size; i++)
        pthread_join(team[i], NULL);
    return (double)(3 * sizeof *a * part * size);
}

static double *ones(size_t count)
{
    double *array = alloc_array(count, sizeof *array);

    for (size_t i = 0; i < count; i++)
        array[i] = 1;
    return array;
}

int main(int argc, char **argv)
{
    double best = 0;

    if (argc == 2 && strcmp(argv[1], "dgemm") == 0) {
        void *library = dlopen("libopenblas.so.0", RTLD_NOW);

        *(void **)&dgemm = library ? dlsym(library, "cblas_dgemm") : NULL;
    } else if (argc == 3) {
        threads = strtoul(argv[2], NULL, 10);
    }
    if (!dgemm && (threads < 1 || threads > MOST_THREADS)) {
        fputs("usage: roof_rivals dgemm (needs OpenBLAS) | triad THREADS\n", stderr);
        return 2;
    }
    size_t count = dgemm ? (size_t)ORDER * ORDER : LENGTH;
    a = ones(count);
    b = ones(count);
    c = ones(count);
    for (uint64_t spent_ns = 0; spent_ns < 1000000000;) {
        uint64_t start_ns = clock_now_ns(CLOCK_MONOTONIC);
        double work = dgemm ? multiply() : triad();
        uint64_t ns = clock_now_ns(CLOCK_MONOTONIC) - start_ns;

        best = work / (double)ns > best ? work / (double)ns : best;
        spent_ns += ns;
    }
    printf("%.2f\n", best);
    return 0;
}
