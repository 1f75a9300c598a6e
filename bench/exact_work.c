/* exact_work WORK [counted]: prints the CPU time of one piece of work, after a short warm-up. */
#include "exact/exact.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#define APART __attribute__((noinline))
#define FORGET() __asm__ volatile("" ::: "memory")

enum { SIDE = 256, LENGTH = 1000, NUMBERS = 20000, WARM_UP = 1, ROUNDS = 20, BLOCKS = 100000 };

static double a[SIDE][SIDE], b[SIDE][SIDE], c[SIDE][SIDE];
static volatile double sink;
static volatile int depth = 32;

static APART void inner_product(void)
{
    for (int pass = 0; pass < 200; pass++) {
        double sum = 0;
        for (int i = 0; i < SIDE * SIDE; i++)
            sum += ((double *)a)[i] * ((double *)b)[i];
        sink = sum;
        FORGET();
    }
}

static APART void matrix_product(void)
{
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            for (int k = 0; k < SIDE; k++)
                c[i][j] += a[i][k] * b[k][j];
    sink = c[1][1];
}

static APART void dgemm(void)
{
    enum { ROW_MAJOR = 101, PLAIN = 111 };
    static void (*multiply)(int, int, int, int, int, int, double, void *, int, void *, int, double,
                            void *, int);

    if (!multiply) {
        setenv("OPENBLAS_NUM_THREADS", "1", 1);
        void *library = dlopen("libopenblas.so.0", RTLD_NOW);
        if (!library || !(*(void **)&multiply = dlsym(library, "cblas_dgemm"))) {
            fputs("OpenBLAS is not installed\n", stderr);
            exit(1);
        }
    }
    for (int pass = 0; pass < 10; pass++)
        multiply(ROW_MAJOR, PLAIN, PLAIN, SIDE, SIDE, SIDE, 1, a, SIDE, b, SIDE, 0, c, SIDE);
}

static APART void axpy(void)
{
    for (int pass = 0; pass < 30000; pass++) {
        for (int i = 0; i < LENGTH; i++)
            ((double *)c)[i] += 3 * ((double *)a)[i];
        FORGET();
    }
    sink = c[0][1];
}

static APART void stencil(void)
{
    for (int pass = 0; pass < 200; pass++) {
        for (int i = 1; i < SIDE - 1; i++)
            for (int j = 1; j < SIDE - 1; j++)
                c[i][j] = (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) / 4;
        FORGET();
    }
    sink = c[1][1];
}

static APART void libm(void)
{
    for (int i = 1; i < 300000; i++)
        sink = sin(i * 1e-3) + exp(i * 1e-6) + log(i);
}

static int compare(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

static APART void sort(void)
{
    static int numbers[NUMBERS];
    static unsigned state = 1;

    for (int pass = 0; pass < 5; pass++) {
        for (int i = 0; i < NUMBERS; i++)
            numbers[i] = (int)((state = state * 1664525 + 1013904223) >> 8);
        qsort(numbers, NUMBERS, sizeof *numbers, compare);
    }
}

static APART long fib(int n)
{
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

static void recursion(void)
{
    sink = (double)fib(depth);
}

static double cpu_seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static double time_rounds(void (*work)(void), int rounds)
{
    double start = cpu_seconds();

    for (int round = 0; round < rounds; round++)
        work();
    return cpu_seconds() - start;
}

static void start_stop_and_read(void)
{
    struct exact_counts counts;

    exact_start();
    sink = (double)fib(2);
    exact_stop();
    exact_read(&counts);
}

/* Each short branch to the next instruction is a block. */
static int time_pairs(void)
{
    enum { PAIRS = 200000, JUMP_IF_CARRY = 0x72, RETURN = 0xc3 };
    size_t size = 2 * (size_t)BLOCKS;
    unsigned char *code = mmap(NULL, size + 1, PROT_READ | PROT_WRITE | PROT_EXEC,
                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void (*run)(void);

    if (code == MAP_FAILED || exact_start() != EXACT_WHOLE)
        return 1;
    for (size_t at = 0; at < size; at += 2)
        code[at] = JUMP_IF_CARRY;
    code[size] = RETURN;
    memcpy(&run, &code, sizeof run);
    run();
    exact_stop();
    return printf("%.0f ns\n", time_rounds(start_stop_and_read, PAIRS) * 1e9 / PAIRS) < 0;
}

static int time_work(void (*work)(void), bool is_counted)
{
    struct exact_counts counts;

    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            a[i][j] = b[j][i] = i + j;
    work();
    if (is_counted && exact_start() != EXACT_WHOLE)
        return 1;
    time_rounds(work, WARM_UP);
    printf("%.6f s\n", time_rounds(work, ROUNDS));
    exact_stop();
    return exact_read(&counts) != EXACT_WHOLE;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } works[] = {{"inner-product", inner_product},
                 {"matrix-product", matrix_product},
                 {"dgemm", dgemm},
                 {"axpy", axpy},
                 {"stencil", stencil},
                 {"libm", libm},
                 {"qsort", sort},
                 {"fib", recursion}};

    for (size_t i = 0; argc > 1 && i < sizeof works / sizeof *works; i++)
        if (strcmp(argv[1], works[i].name) == 0)
            return time_work(works[i].run, argc > 2);
    return argc > 1 && strcmp(argv[1], "pairs") == 0 ? time_pairs() : 2;
}
