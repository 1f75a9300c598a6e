/* The sample job of two ranks: rank 0 works and sends, and rank 1 waits for it. */
#include <mpi.h>
#include <stddef.h>

__attribute__((noinline)) static double relax(long rounds)
{
    double value = 0;

    for (long i = 0; i < rounds; i++)
        value = value * 0.5 + 1;
    return value;
}

int main(void)
{
    double value, sum;
    int rank;

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    value = relax(rank == 0 ? 40000000 : 10000000);
    if (rank == 0)
        MPI_Send(&value, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
    else
        MPI_Recv(&value, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Allreduce(&value, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return MPI_Finalize();
}
