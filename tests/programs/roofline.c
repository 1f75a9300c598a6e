/* Loops with known bytes a FLOP, in double precision unless said. Build with -O1.
 *
 *     roofline SWEEPS KERNEL...
 *
 * axpy and triad: 2 FLOPs and 24 bytes an element. horner: 16 FLOPs, in single precision, and 4
 * bytes. mix: no FLOPs. A kernel named "@FILE" is axpy if FILE does
 * not exist, and creates it; else it is triad. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL __attribute__((noinline, noclone)) static void

enum { LENGTH = 1000 };

/* Not static, or the compiler would know that they hold zeros. */
double a[LENGTH], b[LENGTH], c[LENGTH];
float singles[LENGTH];
static volatile double factor = 0.5, sink;

KERNEL axpy(double scale)
{
    for (int i = 0; i < LENGTH; i++)
        a[i] += scale * b[i];
}

KERNEL triad(double scale)
{
    for (int i = 0; i < LENGTH; i++)
        a[i] = b[i] + scale * c[i];
}

KERNEL horner(double scale)
{
    float k = (float)scale, sum = 0;

    for (int i = 0; i < LENGTH; i++) {
        float x = singles[i];
        sum += (((((((x * k + k) * x + k) * x + k) * x + k) * x + k) * x + k) * x + k) * x;
    }
    sink = sum;
}

KERNEL mix(double scale)
{
    unsigned state = (unsigned)scale;

    for (int i = 0; i < LENGTH; i++)
        state = state * 1664525 + 1013904223;
    sink = state;
}

static const char *by_marker(const char *path)
{
    FILE *created = fopen(path, "wx");

    if (!created)
        return "triad";
    fclose(created);
    return "axpy";
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*sweep)(double scale);
        long divisor; /* of SWEEPS, so that all take about as long */
    } kernels[] = {{"axpy", axpy, 1}, {"triad", triad, 1}, {"horner", horner, 4}, {"mix", mix, 2}};

    for (int i = 2; i < argc; i++) {
        const char *name = *argv[i] == '@' ? by_marker(argv[i] + 1) : argv[i];

        for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++)
            if (strcmp(name, kernels[k].name) == 0)
                for (long left = atol(argv[1]) / kernels[k].divisor; left > 0; left--)
                    kernels[k].sweep(factor);
    }
    return 0;
}
