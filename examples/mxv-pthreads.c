/* Multiplies a matrix by a vector with POSIX threads, each on its own band of rows.
 *
 *     sonde record -- mxv-pthreads -m 4000 -n 2000 -t 2
 *     sonde annotate mxv_core
 *
 * mxv_core has over 90% of the CPU time, nearly all on its inner loop, and does
 * 2 * rows * columns * repeats floating-point operations. */
#include <errno.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TOLERANCE (100 * DBL_EPSILON)

static const char usage[] = "usage: mxv-pthreads [-m ROWS] [-n COLUMNS] [-r REPEATS] [-t THREADS]"
                            " [-v] [-h]\n"
                            "  -m  rows of the matrix (2000)\n"
                            "  -n  columns of the matrix (3000)\n"
                            "  -r  how often the product is computed (200)\n"
                            "  -t  threads, at most one a row (1)\n"
                            "  -v  print a line for each stage\n"
                            "  -h  print this help\n";

struct options {
    long rows, columns, repeats, threads;
    bool verbose, help;
};

/* result = matrix * vector, with the matrix stored row by row. */
struct product {
    long rows, columns;
    double *matrix, *vector, *result;
};

/* One thread's share of the work. */
struct band {
    pthread_t thread;
    const struct product *product;
    long first_row, end_row, repeats;
};

__attribute__((noinline)) static void mxv_core(const struct product *product, long first_row,
                                               long end_row)
{
    const long columns = product->columns;
    const double *vector = product->vector;

    for (long i = first_row; i < end_row; i++) {
        const double *row = &product->matrix[i * columns];
        double sum = 0;
        for (long j = 0; j < columns; j++)
            sum += row[j] * vector[j];
        product->result[i] = sum;
    }
}

static void *driver_mxv(void *argument)
{
    const struct band *band = argument;

    for (long repeat = 0; repeat < band->repeats; repeat++)
        mxv_core(band->product, band->first_row, band->end_row);
    return NULL;
}

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);

    if (!memory) {
        fprintf(stderr, "mxv: not enough memory for %zu items of %zu bytes\n", count, size);
        exit(1);
    }
    return memory;
}

/* The data are small whole numbers, so every sum is exact in whatever order it is added up. */
static long row_factor(long i)
{
    return 1 + i % 101;
}

static long column_term(long j)
{
    return j % 7;
}

static long vector_element(long j)
{
    return 1 + j % 5;
}

static struct product make_product(long rows, long columns)
{
    struct product product = {
        .rows = rows,
        .columns = columns,
        .matrix = allocate(rows * columns, sizeof(double)),
        .vector = allocate(columns, sizeof(double)),
        .result = allocate(rows, sizeof(double)),
    };

    for (long j = 0; j < columns; j++)
        product.vector[j] = (double)vector_element(j);
    for (long i = 0; i < rows; i++)
        for (long j = 0; j < columns; j++)
            product.matrix[i * columns + j] = (double)(row_factor(i) + column_term(j));
    return product;
}

static void multiply(const struct product *product, const struct options *options)
{
    struct band *bands = allocate(options->threads, sizeof *bands);
    const long spare_rows = product->rows % options->threads;
    long next_row = 0;

    for (long t = 0; t < options->threads; t++) {
        struct band *band = &bands[t];
        *band = (struct band){.product = product, .repeats = options->repeats};
        band->first_row = next_row;
        next_row += product->rows / options->threads + (t < spare_rows);
        band->end_row = next_row;

        int error = pthread_create(&band->thread, NULL, driver_mxv, band);
        if (error) {
            fprintf(stderr, "mxv: cannot start thread %ld: %s\n", t, strerror(error));
            exit(1);
        }
        if (options->verbose)
            printf("mxv: thread %ld has rows %ld to %ld\n", t, band->first_row, next_row - 1);
    }
    for (long t = 0; t < options->threads; t++)
        pthread_join(bands[t].thread, NULL);
    free(bands);
}

/* The reference never reads the matrix: row i of the result is row_factor(i) times the sum of
 * the vector, plus a term that all rows share. */
static long count_wrong_rows(const struct product *product)
{
    long vector_sum = 0, shared_term = 0, wrong = 0;

    for (long j = 0; j < product->columns; j++) {
        vector_sum += vector_element(j);
        shared_term += column_term(j) * vector_element(j);
    }
    for (long i = 0; i < product->rows; i++) {
        double expected = (double)(row_factor(i) * vector_sum + shared_term);
        bool close = fabs(product->result[i] - expected) <= TOLERANCE * expected;
        wrong += !close;
    }
    return wrong;
}

static bool parse_count(int flag, const char *text, long *count)
{
    char *end;

    errno = 0;
    *count = strtol(text, &end, 10);
    if (errno == 0 && *end == '\0' && *count >= 1 && *count <= INT_MAX)
        return true;
    fprintf(stderr, "mxv: -%c needs a whole number from 1 to %d, not '%s'\n", flag, INT_MAX, text);
    return false;
}

/* Reports every bad option, not only the first. */
static bool parse_options(int argc, char **argv, struct options *options)
{
    bool good = true;

    for (int flag; (flag = getopt(argc, argv, ":m:n:r:t:vh")) != -1;) {
        switch (flag) {
        case 'm':
            good &= parse_count(flag, optarg, &options->rows);
            break;
        case 'n':
            good &= parse_count(flag, optarg, &options->columns);
            break;
        case 'r':
            good &= parse_count(flag, optarg, &options->repeats);
            break;
        case 't':
            good &= parse_count(flag, optarg, &options->threads);
            break;
        case 'v':
            options->verbose = true;
            break;
        case 'h':
            options->help = true;
            break;
        default:
            fprintf(stderr, "mxv: -%c %s\n", optopt, flag == ':' ? "needs a value" : "is unknown");
            good = false;
        }
    }
    for (int i = optind; i < argc; i++) {
        fprintf(stderr, "mxv: unexpected argument '%s'\n", argv[i]);
        good = false;
    }
    return good;
}

int main(int argc, char **argv)
{
    struct options options = {.rows = 2000, .columns = 3000, .repeats = 200, .threads = 1};

    if (!parse_options(argc, argv, &options)) {
        fputs(usage, stderr);
        return 2;
    }
    if (options.help) {
        fputs(usage, stdout);
        return 0;
    }
    if (options.threads > options.rows)
        options.threads = options.rows;

    struct product product = make_product(options.rows, options.columns);
    if (options.verbose)
        puts("mxv: made the matrix and the vector");

    multiply(&product, &options);
    if (options.verbose)
        printf("mxv: computed the product %ld times\n", options.repeats);

    long wrong = count_wrong_rows(&product);
    if (options.verbose)
        printf("mxv: checked the result: %ld rows are wrong\n", wrong);

    printf("mxv: error check %s - rows = %ld columns = %ld threads = %ld\n",
           wrong ? "failed" : "passed", options.rows, options.columns, options.threads);
    free(product.matrix);
    free(product.vector);
    free(product.result);
    return wrong != 0;
}
