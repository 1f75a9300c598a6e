/* The short calibration of `sonde doctor`. It says why on stdout and exits with 1, unless the
 * FLOPs of some matrix products are as in theory. It uses only sonde.h: the translator counts
 * nothing in a program that has the runtime's private symbols. */
#include "common/base/exact_errors.h"

#include <inttypes.h>
#include <sonde.h>
#include <stdio.h>
#include <string.h>

enum { LARGEST = 40 };

/* Not static, so that the products are not dead code. */
float singles[3][LARGEST][LARGEST];
double doubles[3][LARGEST][LARGEST];

static void multiply(int n)
{
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++) {
                singles[2][i][j] += singles[0][i][k] * singles[1][k][j];
                doubles[2][i][j] += doubles[0][i][k] * doubles[1][k][j];
            }
}

int main(void)
{
    struct sonde_counters *counters;
    char reason[512];
    int64_t flops[2], theory = 0;

    if (sonde_counters_open("single-flops, double-flops", &counters, reason, sizeof reason) != 0) {
        fputs(reason, stdout);
        return 1;
    }
    for (int n = 1; n <= LARGEST; n++) {
        multiply(n);
        theory += 2LL * n * n * n;
        int error = -sonde_counters_read(counters, flops, 2);
        if (error) {
            fputs(exact_error_cause(error) ?: strerror(error), stdout);
            return 1;
        }
        if (flops[0] != theory || flops[1] != theory) {
            printf("%" PRId64 " single and %" PRId64 " double FLOPs were counted, for %" PRId64
                   " of each; please report this as a bug",
                   flops[0], flops[1], theory);
            return 1;
        }
    }
    sonde_counters_close(counters);
    return 0;
}
