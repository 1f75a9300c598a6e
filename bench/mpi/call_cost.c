/* Prints the nanoseconds that a call takes, in the best of many batches, on one rank. */
#include <mpi.h>
#include <stdio.h>

enum { BATCHES = 100, ROUNDS = 2000 };

static MPI_Comm comm;
static double out = 1, in;

static int exchange(void)
{
    MPI_Request requests[2];

    MPI_Irecv(&in, 1, MPI_DOUBLE, 0, 0, comm, &requests[0]);
    MPI_Isend(&out, 1, MPI_DOUBLE, 0, 0, comm, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    return 3;
}

static int reduce(void)
{
    MPI_Allreduce(&out, &in, 1, MPI_DOUBLE, MPI_SUM, comm);
    return 1;
}

/* `round` returns the number of calls that it made. */
static void measure(const char *name, int (*round)(void))
{
    double best = 1;

    for (int batch = 0; batch < BATCHES; batch++) {
        double start = MPI_Wtime();
        int calls = 0;
        for (int i = 0; i < ROUNDS; i++)
            calls += round();
        double each = (MPI_Wtime() - start) / calls;
        best = each < best ? each : best;
    }
    printf("%s %.1f\n", name, best * 1e9);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    measure("exchange", exchange);
    measure("allreduce", reduce);
    MPI_Finalize();
    return 0;
}
