/* Sets counted floating-point operations against theory, for an inner product (2n), a
 * matrix-vector product (2n^2) and a matrix product (2n^3). It is an ordinary PAPI client.
 * Do not build it with -ffast-math, which adds real operations. */
#include <papi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { DENSE_UP_TO = 100, STEP = 50, LARGEST = 500 };
/* Small sizes and differences are not judged: hardware counts a little around the kernel. */
enum { JUDGED_ABOVE = 20, SLACK = 14, WARNING_PERCENT = 10, FAILURE_PERCENT = 80 };
enum { FEWEST_LANES = 4 };
enum kernel { INNER, VECTOR, MATRIX, KERNELS };

/* Each adds the product of a and b to c. */
typedef void product(int n, const void *a, const void *b, void *c);

/* GCC may end a vector loop with two floats in an instruction of four lanes, which then does more
 * than theory. So a row's last few elements go one by one, through a volatile pointer. */
#define PRODUCTS(real)                                                                   \
    static void inner_##real(int n, const void *a, const void *b, void *c)               \
    {                                                                                    \
        for (int i = 0; i < n; i++)                                                      \
            *(real *)c += ((const real *)a)[i] * ((const real *)b)[i];                   \
    }                                                                                    \
    static void vector_##real(int n, const void *a, const void *b, void *c)              \
    {                                                                                    \
        for (long i = 0; i < n; i++)                                                     \
            inner_##real(n, (const real *)a + i * n, b, (real *)c + i);                  \
    }                                                                                    \
    static void add_row_##real(int n, real factor, const void *row, void *sum)           \
    {                                                                                    \
        int in_vectors = n - n % FEWEST_LANES;                                           \
        for (int j = 0; j < in_vectors; j++)                                             \
            ((real *)sum)[j] += factor * ((const real *)row)[j];                         \
        for (int j = in_vectors; j < n; j++)                                             \
            ((volatile real *)sum)[j] += factor * ((const real *)row)[j];                \
    }                                                                                    \
    static void matrix_##real(int n, const void *a, const void *b, void *c)              \
    {                                                                                    \
        for (long i = 0; i < n; i++)                                                     \
            for (long k = 0; k < n; k++)                                                 \
                add_row_##real(n, ((const real *)a)[i * n + k], (const real *)b + k * n, \
                               (real *)c + i * n);                                       \
    }
PRODUCTS(float)
PRODUCTS(double)

static const struct {
    const char *title;
    product *in_single, *in_double;
} kernels[KERNELS] = {
    [INNER] = {"Inner product", inner_float, inner_double},
    [VECTOR] = {"Matrix-vector product", vector_float, vector_double},
    [MATRIX] = {"Matrix product", matrix_float, matrix_double},
};

static struct {
    bool is_chosen[KERNELS], is_double, never_fails;
    const char *event;
} options = {.event = "PAPI_FP_OPS"};

static union {
    float singles[LARGEST * LARGEST];
    double doubles[LARGEST * LARGEST];
} operands[3];

static int warnings, failures;

static void usage(FILE *out)
{
    fputs("usage: calibrate [-ivmdfh] [-e EVENT]\n"
          "  -i        the inner product\n"
          "  -v        the matrix-vector product\n"
          "  -m        the matrix product; all three by default\n"
          "  -d        double precision; single by default\n"
          "  -e EVENT  what to count; PAPI_FP_OPS by default\n"
          "  -f        never fail for a difference\n"
          "  -h        this text\n",
          out);
}

static void read_options(int count, char **words)
{
    for (int letter; (letter = getopt(count, words, "ivmde:fh")) != -1;) {
        if (letter == 'h' || letter == '?') {
            usage(letter == 'h' ? stdout : stderr);
            exit(letter == 'h' ? 0 : 2);
        }
        options.is_chosen[INNER] |= letter == 'i';
        options.is_chosen[VECTOR] |= letter == 'v';
        options.is_chosen[MATRIX] |= letter == 'm';
        options.is_double |= letter == 'd';
        options.never_fails |= letter == 'f';
        options.event = letter == 'e' ? optarg : options.event;
    }
    if (optind < count) {
        fprintf(stderr, "calibrate: unexpected argument '%s'\n", words[optind]);
        exit(2);
    }
    if (!options.is_chosen[INNER] && !options.is_chosen[VECTOR] && !options.is_chosen[MATRIX])
        options.is_chosen[INNER] = options.is_chosen[VECTOR] = options.is_chosen[MATRIX] = true;
}

static void check(int status)
{
    if (status >= PAPI_OK)
        return;
    PAPI_perror("calibrate");
    exit(1);
}

static void fill_operands(void)
{
    for (int which = 0; which < 3; which++)
        for (int i = 0; i < LARGEST * LARGEST; i++)
            if (options.is_double)
                operands[which].doubles[i] = 1.0 / (1 + (i + which) % 7);
            else
                operands[which].singles[i] = 1.0F / (float)(1 + (i + which) % 7);
}

static void print_row(int n, long long counted, long long theory)
{
    long long difference = counted - theory;
    double percent = 100.0 * (double)llabs(difference) / (double)theory;
    bool is_judged = n > JUDGED_ABOVE && llabs(difference) > SLACK;
    bool is_failure = is_judged && percent > FAILURE_PERCENT;
    bool is_warning = is_judged && !is_failure && percent > WARNING_PERCENT;

    printf("%8d %12lld %12lld %12lld %10.4f%s\n", n, counted, theory, difference, percent,
           is_failure   ? "  failure"
           : is_warning ? "  warning"
                        : "");
    failures += is_failure;
    warnings += is_warning;
}

static void calibrate(enum kernel kernel, int set)
{
    /* Volatile, so that the compiler cannot move the work past the calls around it. */
    product *volatile work =
        options.is_double ? kernels[kernel].in_double : kernels[kernel].in_single;

    printf("%s, %s precision, %s\n%8s %12s %12s %12s %10s\n", kernels[kernel].title,
           options.is_double ? "double" : "single", options.event, "i", "papi", "theory", "diff",
           "%error");
    for (int n = 1; n <= LARGEST; n += n < DENSE_UP_TO ? 1 : STEP) {
        long long counted, theory = 2LL * n * (kernel > INNER ? n : 1) * (kernel > VECTOR ? n : 1);

        check(PAPI_start(set));
        work(n, &operands[0], &operands[1], &operands[2]);
        check(PAPI_stop(set, &counted));
        print_row(n, counted, theory);
    }
    putchar('\n');
}

int main(int count, char **words)
{
    int set = PAPI_NULL;

    read_options(count, words);
    check(PAPI_library_init(PAPI_VER_CURRENT));
    check(PAPI_create_eventset(&set));
    check(PAPI_add_named_event(set, options.event));
    fill_operands();
    for (enum kernel kernel = 0; kernel < KERNELS; kernel++)
        if (options.is_chosen[kernel])
            calibrate(kernel, set);
    printf("calibrate: %d failures, %d warnings\n", failures, warnings);
    return failures && !options.never_fails;
}
