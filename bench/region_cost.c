/* Prints what a start/stop pair costs, as a multiple of two bare reads of the time-stamp counter.
 * Usage: region_cost WORKERS [processes]. Built with WITH_GPTL, it measures that interface. */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef WITH_GPTL
#include <gptl.h>
#define BEGIN GPTLstart
#define END GPTLstop
#else
#include <sonde.h>
#define BEGIN sonde_begin
#define END sonde_end
#endif

enum { NAMES = 1000, PAIRS = 50000, ROUNDS = 21, WORKERS_MOST = 64 };

static char names[NAMES][16];
static uint16_t in_turn[PAIRS], at_random[PAIRS];

static void bare(void)
{
    for (int i = 0; i < PAIRS; i++) {
        __asm__ volatile("" : : "r"(__builtin_ia32_rdtsc()));
        __asm__ volatile("" : : "r"(__builtin_ia32_rdtsc()));
    }
}

#ifndef WITH_GPTL
static void scope(void)
{
    for (int i = 0; i < PAIRS; i++) {
        SONDE_SCOPE("scope");
    }
}
#endif

static void one_name(void)
{
    for (int i = 0; i < PAIRS; i++) {
        BEGIN("one_name");
        END("one_name");
    }
}

static void many_names(const uint16_t *order)
{
    for (int i = 0; i < PAIRS; i++) {
        BEGIN(names[order[i]]);
        END(names[order[i]]);
    }
}

static void names_in_turn(void)
{
    many_names(in_turn);
}

static void names_at_random(void)
{
    many_names(at_random);
}

static const struct {
    const char *name;
    void (*run)(void);
} cases[] = {
#ifndef WITH_GPTL
    {"scope", scope},
#endif
    {"name", one_name},
    {"turn", names_in_turn},
    {"random", names_at_random},
};

enum { CASES = sizeof cases / sizeof *cases };

static struct {
    pthread_barrier_t barrier;
    double medians[WORKERS_MOST][CASES];
} * shared;

static double cpu_seconds(void (*run)(void))
{
    struct timespec start, end;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    run();
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    return (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) * 1e-9;
}

static int by_value(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;

    return (a > b) - (a < b);
}

/* Gives each case's median. All workers run the same case at once, so they meet if they can. */
static void *measure(void *medians)
{
    for (int i = 0; i < CASES; i++) {
        double ratios[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            pthread_barrier_wait(&shared->barrier);
            double bare_s = cpu_seconds(bare);
            ratios[round] = cpu_seconds(cases[i].run) / bare_s;
        }
        qsort(ratios, ROUNDS, sizeof *ratios, by_value);
        ((double *)medians)[i] = ratios[ROUNDS / 2];
    }
    return NULL;
}

static void make_names(void)
{
    unsigned seed = 1;

    for (int i = 0; i < NAMES; i++)
        snprintf(names[i], sizeof names[i], "region_%04d", i);
    for (int i = 0; i < PAIRS; i++) {
        in_turn[i] = (uint16_t)(i % NAMES);
        at_random[i] = (uint16_t)(rand_r(&seed) % NAMES);
    }
}

static int run_threads(long count)
{
    pthread_t threads[WORKERS_MOST];

    for (long i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, measure, shared->medians[i]) != 0)
            return -1;
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}

static int run_processes(long count)
{
    for (long i = 0; i < count; i++) {
        pid_t child = fork();
        if (child < 0)
            return -1;
        if (child == 0) {
            measure(shared->medians[i]);
            _exit(0);
        }
    }
    while (wait(NULL) > 0)
        continue;
    return 0;
}

int main(int count, char **arguments)
{
    long workers = count > 1 ? strtol(arguments[1], NULL, 10) : 0;
    pthread_barrierattr_t between_processes;

    if (workers < 1 || workers > WORKERS_MOST) {
        fprintf(stderr, "usage: region_cost WORKERS [processes]\n");
        return 2;
    }
#ifdef WITH_GPTL
    if (GPTLinitialize() != 0)
        return 1;
#endif
    make_names();
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return 1;
    pthread_barrierattr_init(&between_processes);
    pthread_barrierattr_setpshared(&between_processes, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(&shared->barrier, &between_processes, (unsigned)workers);
    if ((count > 2 ? run_processes : run_threads)(workers) != 0)
        return 1;
    for (int i = 0; i < CASES; i++) {
        double sum = 0;
        for (long worker = 0; worker < workers; worker++)
            sum += shared->medians[worker][i];
        printf("%s %.3f\n", cases[i].name, sum / (double)workers);
    }
    printf("bare_ns %.1f\n", cpu_seconds(bare) / PAIRS * 1e9);
    return 0;
}
