/* imbalance sleep|burn|relay STEPS MS...: in each step, rank R works for the R-th MS and then
 * meets the others. "relay" makes the ranks work one after the other instead.
 * Each rank prints the time that it spent outside MPI and in all, by its own clock. */
#include "../burn.h"

#include <mpi.h>
#include <string.h>

static int rank, size;
static int64_t useful_ns;

static void sleep_until(int64_t end_ns)
{
    struct timespec end = {end_ns / (1000 * MS), end_ns % (1000 * MS)};

    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL) != 0)
        continue;
}

NAMED static void refine(int64_t ns)
{
    int64_t end_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) + ns;

    while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns)
        for (volatile int i = 0; i < 20000; i++)
            continue;
}

/* A step that overslept shortens the next, so a busy machine does not change the sum. */
NAMED static void work(const char *mode, int64_t ns, int step)
{
    int64_t start_ns = clock_ns(CLOCK_MONOTONIC);

    if (strcmp(mode, "burn") == 0)
        refine(ns);
    else
        sleep_until(start_ns + ns * (step + 1) - useful_ns);
    useful_ns += clock_ns(CLOCK_MONOTONIC) - start_ns;
}

NAMED static void meet(void)
{
    int sum = 1;

    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK(sum == size);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int64_t start_ns = clock_ns(CLOCK_MONOTONIC);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    CHECK(argc == 3 + size);
    int is_relay = strcmp(argv[1], "relay") == 0, token = 0;

    for (int step = 0; step < strtol(argv[2], NULL, 10); step++) {
        if (is_relay && rank > 0)
            MPI_Recv(&token, 1, MPI_INT, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        work(argv[1], strtol(argv[3 + rank], NULL, 10) * MS, step);
        if (is_relay && rank + 1 < size)
            MPI_Send(&token, 1, MPI_INT, rank + 1, 0, MPI_COMM_WORLD);
        meet();
    }
    int64_t wall_ns = clock_ns(CLOCK_MONOTONIC) - start_ns;
    MPI_Finalize();
    printf("times %lld %lld\n", (long long)useful_ns, (long long)wall_ns);
    return 0;
}
