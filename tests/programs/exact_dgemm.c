/* Multiplies two square matrices of the given order with the BLAS. */
#include <stdlib.h>

void dgemm_(const char *transpose_a, const char *transpose_b, const int *m, const int *n,
            const int *k, const double *alpha, const double *a, const int *lda, const double *b,
            const int *ldb, const double *beta, double *c, const int *ldc);

int main(int count, char **arguments)
{
    const int n = count > 1 ? atoi(arguments[1]) : 1;
    const size_t size = (size_t)n * (size_t)n;
    const double one = 1, zero = 0;
    double *cells = malloc(3 * size * sizeof *cells);

    for (size_t i = 0; i < 2 * size; i++)
        cells[i] = 1;
    dgemm_("N", "N", &n, &n, &n, &one, cells, &n, cells + size, &n, &zero, cells + 2 * size, &n);
    int status = cells[3 * size - 1] != n;
    free(cells);
    return status;
}
