/* On two ranks, under GPTLsync_mpi: rank 0 sends 100 and 300 ints to rank 1, and each rank 7 to
 * itself; there are three broadcasts of 10 doubles, the first of which rank 0 delays by 0.3 s; and
 * two reductions in place of 5 doubles. Calls outside GPTL's session, or while it is disabled, have
 * no timer. */
#include <gptl.h>
#include <gptlmpi.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    static int ints[300];
    static double doubles[10];
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    GPTLsetoption(GPTLabort_on_error, 1);
    GPTLsetoption(GPTLsync_mpi, 1);
    GPTLinitialize();
    GPTLstart("total");
    for (int count = 100; count <= 300; count += 200)
        if (rank == 0)
            MPI_Send(ints, count, MPI_INT, 1, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(ints, count, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Request request;
    MPI_Irecv(ints, 300, MPI_INT, rank, 0, MPI_COMM_WORLD, &request);
    MPI_Ssend(doubles, 7, MPI_INT, rank, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (rank == 0)
        usleep(300000);
    for (int i = 0; i < 3; i++)
        MPI_Bcast(doubles, 10, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    for (int i = 0; i < 2; i++)
        MPI_Allreduce(MPI_IN_PLACE, doubles, 5, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    /* The ranks' barriers must match, though only one is timing. */
    if (rank == 1)
        GPTLdisable();
    MPI_Bcast(doubles, 10, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    GPTLenable();
    GPTLbarrier(MPI_COMM_WORLD, "meet");
    GPTLstop("total");
    GPTLpr_summary_file(MPI_COMM_WORLD, "summary");
    GPTLpr(rank);
    GPTLfinalize();
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
