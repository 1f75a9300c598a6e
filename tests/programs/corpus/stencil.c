/* stencil STEPS: smooths a short row, with a parallel region of about a microsecond a step. */
#include <stdio.h>
#include <stdlib.h>

enum { LENGTH = 2048 };

static double rows[2][LENGTH];

int main(int count, char **arguments)
{
    long steps = count > 1 ? strtol(arguments[1], NULL, 10) : 0;

    for (int at = 0; at < LENGTH; at++)
        rows[0][at] = rows[1][at] = 1 + at % 7;
    for (long step = 0; step < steps; step++) {
        const double *from = rows[step % 2];
        double *to = rows[1 - step % 2];

#pragma omp parallel for
        for (int at = 1; at < LENGTH - 1; at++)
            to[at] = (from[at - 1] + from[at] + from[at + 1]) / 3;
    }
    printf("%.12f %.12f\n", rows[0][10], rows[0][LENGTH / 2]);
    return 0;
}
