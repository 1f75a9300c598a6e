/* Before MPI_Init and after MPI_Finalize the collective calls fail, and the program goes on. */
#include <gptl.h>
#include <gptlmpi.h>

int main(int argc, char **argv)
{
    GPTLinitialize();
    int sum = GPTLpr_summary(MPI_COMM_WORLD);
    MPI_Init(&argc, &argv);
    sum += GPTLpr_summary(MPI_COMM_WORLD);
    MPI_Finalize();
    return sum + GPTLbarrier(MPI_COMM_WORLD, "late") != -2;
}
