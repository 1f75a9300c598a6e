/* LSQR on a tridiagonal system whose rows are split over MPI ranks, timed with GPTL.
 *
 *   mpirun -n 2 distributed-solver-MPI [-n ROWS] [-s RANK] [-b]
 *
 * The matrix has 4 on its diagonal, -1 below and -2 above. The solution is x[i] = 1 + i mod 7.
 * -s gives one rank eight times the rows of each other; it then has the greatest time in
 * `aprod1_spmv` and `aprod2_spmvT`. -b puts a barrier before each timer's start and stop, which
 * makes those times equal; the slow rank then has the least time in `wait_spmv`. */
#include <gptl.h>
#include <gptlmpi.h>
#include <math.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { SKEW = 8, ITERATIONS_MOST = 500 };

static const double below = -1, diagonal = 4, above = -2, tolerance = 1e-10;

static int rank, rank_count;
static long rows = 1000000, slow_rank = -1;
static bool has_barriers;
/* This rank's rows. A vector keeps them from [1], between copies of its neighbours' edges. */
static long first_row, own_rows;

static void start(const char *name)
{
    if (has_barriers)
        GPTLbarrier(MPI_COMM_WORLD, "wait_start");
    GPTLstart(name);
}

static void stop(const char *name, const char *wait_name)
{
    if (has_barriers)
        GPTLbarrier(MPI_COMM_WORLD, wait_name);
    GPTLstop(name);
}

static void exchange_edges(double *v)
{
    int before = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    int after = rank + 1 < rank_count ? rank + 1 : MPI_PROC_NULL;

    MPI_Sendrecv(&v[1], 1, MPI_DOUBLE, before, 0, &v[own_rows + 1], 1, MPI_DOUBLE, after, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(&v[own_rows], 1, MPI_DOUBLE, after, 1, &v[0], 1, MPI_DOUBLE, before, 1,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* Mode 1 is y += A x; mode 2 is x += A' y. */
static void aprod(int mode, double *x, double *y)
{
    const char *name = mode == 1 ? "aprod1_spmv" : "aprod2_spmvT";
    double *in = mode == 1 ? x : y, *out = mode == 1 ? y : x;
    double left = mode == 1 ? below : above, right = mode == 1 ? above : below;

    start("aprod");
    exchange_edges(in);
    start(name);
    for (long i = 1; i <= own_rows; i++)
        out[i] += left * in[i - 1] + diagonal * in[i] + right * in[i + 1];
    stop(name, "wait_spmv");
    stop("aprod", "wait_aprod");
}

static double *new_vector(void)
{
    double *v = calloc(own_rows + 2, sizeof *v);

    if (!v) {
        fputs("there is no memory for the vectors\n", stderr);
        exit(1);
    }
    return v;
}

static void scale(double *v, double factor)
{
    for (long i = 1; i <= own_rows; i++)
        v[i] *= factor;
}

/* Returns the length that it had. */
static double normalize(double *v)
{
    double squares = 0;

    for (long i = 1; i <= own_rows; i++)
        squares += v[i] * v[i];
    MPI_Allreduce(MPI_IN_PLACE, &squares, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (squares > 0)
        scale(v, 1 / sqrt(squares));
    return sqrt(squares);
}

/* Paige and Saunders's method. `u` comes as the right-hand side, and `x` as 0. Returns the number
 * of iterations. */
static int lsqr(double *u, double *x)
{
    double *v = new_vector(), *w = new_vector();
    double beta = normalize(u), goal = tolerance * beta;
    int iteration = 0;

    aprod(2, v, u);
    double alpha = normalize(v), residual = beta, rho_bar = alpha, carry = 0;
    for (; residual > goal && iteration < ITERATIONS_MOST; iteration++) {
        for (long i = 1; i <= own_rows; i++)
            w[i] = v[i] - carry * w[i];
        scale(u, -alpha);
        aprod(1, v, u);
        beta = normalize(u);
        scale(v, -beta);
        aprod(2, v, u);
        alpha = normalize(v);

        double rho = hypot(rho_bar, beta), cosine = rho_bar / rho, sine = beta / rho;
        double step = cosine * residual / rho;
        for (long i = 1; i <= own_rows; i++)
            x[i] += step * w[i];
        carry = sine * alpha / rho;
        rho_bar = -cosine * alpha;
        residual *= sine;
    }
    free(v);
    free(w);
    return iteration;
}

static long rows_before(int some_rank)
{
    long extra = slow_rank >= 0 ? SKEW - 1 : 0;

    return rows * (some_rank + (some_rank > slow_rank ? extra : 0)) / (rank_count + extra);
}

static bool read_options(int argc, char **argv)
{
    for (int option; (option = getopt(argc, argv, "n:s:b")) != -1;) {
        char *end = NULL;

        if (option == 'b') {
            has_barriers = true;
            continue;
        }
        if (option == 'n' || option == 's')
            *(option == 'n' ? &rows : &slow_rank) = strtol(optarg, &end, 10);
        if (!end || end == optarg || *end)
            return false;
    }
    return optind == argc && rows >= rank_count + SKEW && slow_rank < rank_count;
}

/* Returns the greatest error of any rank. */
static double solve(void)
{
    double *known = new_vector(), *b = new_vector(), *x = new_vector(), error = 0;

    for (long i = 1; i <= own_rows; i++)
        known[i] = (double)(1 + (first_row + i - 1) % 7);
    aprod(1, known, b);
    int iterations = lsqr(b, x);
    for (long i = 1; i <= own_rows; i++)
        error = fmax(error, isnan(x[i]) ? INFINITY : fabs(x[i] - known[i]));
    MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%d iterations, greatest error %.1e\n", iterations, error);
    free(known);
    free(b);
    free(x);
    return error;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    if (!read_options(argc, argv)) {
        if (rank == 0)
            fprintf(stderr, "usage: %s [-n ROWS, from %d] [-s RANK, below %d] [-b]\n", argv[0],
                    rank_count + SKEW, rank_count);
        MPI_Finalize();
        return 2;
    }
    first_row = rows_before(rank);
    own_rows = rows_before(rank + 1) - first_row;

    GPTLsetoption(GPTLabort_on_error, 1);
    GPTLinitialize();
    GPTLstart("solve");
    double error = solve();
    GPTLstop("solve");
    GPTLpr(rank);
    GPTLpr_summary(MPI_COMM_WORLD);
    GPTLfinalize();
    MPI_Finalize();
    return error < 1e-6 ? 0 : 1;
}
