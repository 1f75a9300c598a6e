/* GPTL's summary of an MPI and OpenMP program. Run it on two ranks or more:
 *
 *   mpirun -n 2 hybrid-summary-MPI [-p EVENT]... [-u MICROSECONDS]
 *
 * Thread k, from 1, of rank r sleeps r*k units (1 ms each, or -u) and runs three loops of
 * r*k*100,000 steps. So timing.summary names the last rank's last thread as the slowest in
 * `sleep`, and rank 0 as the fastest. */
#include <gptl.h>
#include <gptlmpi.h>
#include <mpi.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static long unit_microseconds = 1000;
static _Thread_local volatile double sum;

static void work(long steps)
{
    GPTLstart("work");
    GPTLstart("add");
    for (long i = 0; i < steps; i++)
        sum += (double)i;
    GPTLstop("add");
    GPTLstart("madd");
    for (long i = 0; i < steps; i++)
        sum += 1.1 * (double)i;
    GPTLstop("madd");
    GPTLstart("div");
    for (long i = 0; i < steps; i++)
        sum /= 1.000001;
    GPTLstop("div");
    GPTLstop("work");
}

static void sub(long load)
{
    GPTLstart("sub");
    GPTLstart("sleep");
    if (load > 0)
        usleep((useconds_t)(load * unit_microseconds));
    GPTLstop("sleep");
    work(load * 100000);
    GPTLstop("sub");
}

static void read_options(int argc, char **argv)
{
    for (int option, code; (option = getopt(argc, argv, "p:u:")) != -1;) {
        char *end = NULL;

        if (option == 'u')
            unit_microseconds = strtol(optarg, &end, 10);
        if (option == 'p') {
            if (GPTLevent_name_to_code(optarg, &code) != 0 || GPTLsetoption(code, 1) != 0)
                exit(1);
        } else if (!end || *end || unit_microseconds <= 0) {
            fprintf(stderr, "usage: %s [-p EVENT]... [-u MICROSECONDS]\n", argv[0]);
            exit(2);
        }
    }
}

int main(int argc, char **argv)
{
    int rank;

    read_options(argc, argv);
    GPTLsetoption(GPTLabort_on_error, 1);
    GPTLsetoption(GPTLoverhead, 1);
    GPTLsetoption(GPTLnarrowprint, 1);
    MPI_Init(&argc, &argv);
    GPTLinitialize();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    GPTLstart("total");
#pragma omp parallel
    sub((long)rank * (omp_get_thread_num() + 1));
    GPTLstop("total");

    GPTLpr(rank);
    GPTLpr_summary(MPI_COMM_WORLD);
    GPTLpr_summary_file(MPI_COMM_WORLD, "timing.summary.duplicate");
    MPI_Finalize();
    return GPTLfinalize() != 0;
}
