/* Linked around an unchanged program, with --wrap for the functions below, to give it regions, a
 * software-defined event and MPI. A right profile has in the region "known" of each rank 1000
 * FLOPs, 7 steps and a leak of 12345 bytes, and 5 calls of MPI_Allreduce after it.
 *   STRESS_MPI    "around" the program or "before" it; else MPI is not started
 *   STRESS_HASTE  how many times faster the thread's CPU clock runs, and sleeps pass */
#include "../burn.h"
#include <mpi.h>
#include <pthread.h>
#include <sonde.h>
#include <string.h>

#define WRAPPED(type, name, ...)                            \
    type real_##name(__VA_ARGS__) __asm__("__real_" #name); \
    type wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name); \
    type wrap_##name(__VA_ARGS__)

static int64_t steps, haste = 1;
static void *volatile leaked;

static struct timespec time_of(int64_t ns)
{
    return (struct timespec){ns / (1000 * MS), ns % (1000 * MS)};
}

static int64_t ns_of(const struct timespec *time)
{
    return time->tv_sec * 1000 * MS + time->tv_nsec;
}

WRAPPED(int, clock_gettime, clockid_t clock, struct timespec *time)
{
    int result = real_clock_gettime(clock, time);

    if (clock == CLOCK_THREAD_CPUTIME_ID)
        *time = time_of(ns_of(time) * haste);
    return result;
}

WRAPPED(int, nanosleep, const struct timespec *time, struct timespec *left)
{
    struct timespec shorter = time_of(ns_of(time) / haste);

    return real_nanosleep(&shorter, left);
}

struct start {
    void *(*routine)(void *);
    void *argument;
};

static void *run_thread(void *given)
{
    struct start start = *(struct start *)given;

    free(given);
    SONDE_SCOPE("thread");
    return start.routine(start.argument);
}

WRAPPED(int, pthread_create, pthread_t *id, const pthread_attr_t *attributes,
        void *(*routine)(void *), void *argument)
{
    struct start *start = malloc(sizeof *start);

    CHECK(start != NULL);
    *start = (struct start){routine, argument};
    return real_pthread_create(id, attributes, run_thread, start);
}

NAMED void known_work(void)
{
    volatile double sum = 0;

    SONDE_SCOPE("known");
    for (int i = 0; i < 1000; i++)
        sum = sum + 1;
    steps += 7;
    leaked = malloc(12345);
}

NAMED void known_traffic(void)
{
    int rank, size, sum, from;

    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int i = 0; i < 5; i++)
        MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Sendrecv(&rank, 1, MPI_INT, (rank + 1) % size, 0, &from, 1, MPI_INT, MPI_ANY_SOURCE, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK(sum == size * (size - 1) / 2 && (from + 1) % size == rank);
}

WRAPPED(int, main, int count, char **arguments)
{
    const char *pace = getenv("STRESS_HASTE"), *mpi = getenv("STRESS_MPI");
    int is_around = mpi && strcmp(mpi, "around") == 0;

    haste = pace ? atoi(pace) : 1;
    CHECK(sonde_publish("stress::steps", &steps, SONDE_TOTAL, NULL) == 0);
    if (mpi) {
        unsetenv("STRESS_MPI"); /* the program may start itself again */
        MPI_Init(&count, &arguments);
        known_work();
        known_traffic();
        if (!is_around)
            MPI_Finalize();
    }
    CHECK(sonde_begin("program") == 0);
    int status = real_main(count, arguments);
    CHECK(sonde_end("program") == 0);
    if (is_around)
        MPI_Finalize();
    return status;
}
