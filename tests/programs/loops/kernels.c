/* Loops with known trip counts and FLOPs. The argument is how often each kernel is called. */
#include <stdlib.h>

#define KERNEL __attribute__((noinline))

enum { LENGTH = 1024, ROWS = 16 };

double xs[LENGTH], ys[LENGTH], grid[ROWS][LENGTH];
volatile int length = LENGTH, rows = ROWS, sink;

KERNEL void axpy(int n, double a, const double *restrict x, double *restrict y)
{
    for (int i = 0; i < n; i++) /* axpy starts */
        y[i] += a * x[i];       /* axpy ends */
}

static inline __attribute__((always_inline)) void scale_row(int n, double a, double *row)
{
    for (int i = 0; i < n; i++)
        row[i] *= a;
}

KERNEL void scale(int m, int n, double a)
{
    for (int j = 0; j < m; j++)
        scale_row(n, a, grid[j]);
}

KERNEL __attribute__((cold)) void seldom(void)
{
    sink = 0;
}

/* Two jump tables in a row, and a cold path, all in one loop. */
KERNEL void dispatch(int n)
{
    for (int i = 0; i < n; i++) {
        // clang-format off
        switch (i % 7) {
        case 0: sink += 3; break;
        case 1: sink ^= 5; break;
        case 2: sink *= 7; break;
        case 3: sink -= i; break;
        case 4: sink |= 9; break;
        case 5: seldom(); break;
        }
        switch (sink & 7) {
        case 0: sink += 11; break;
        case 1: sink ^= 13; break;
        case 2: sink *= 15; break;
        case 3: sink -= 17; break;
        case 4: sink |= 19; break;
        case 5: sink &= 21; break;
        }
        // clang-format on
    }
}

int main(int argc, char **argv)
{
    for (long calls = argc > 1 ? atol(argv[1]) : 0; calls > 0; calls--) {
        axpy(length, argc + 0.5, xs, ys);
        scale(rows, length, argc + 0.5);
        dispatch(length);
    }
    return 0;
}
