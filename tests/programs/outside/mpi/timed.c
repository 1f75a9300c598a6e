/* Exits with 0 if its one barrier has a timer. */
#include <gptl.h>
#include <mpi.h>

int main(int count, char **words)
{
    int calls = 0;

    if (GPTLinitialize() || MPI_Init(&count, &words) || MPI_Barrier(MPI_COMM_WORLD) ||
        GPTLget_count("MPI_Barrier", 0, &calls))
        return 1;
    return MPI_Finalize() || calls != 1;
}
