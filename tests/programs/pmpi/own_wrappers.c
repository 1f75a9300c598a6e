/* A program's own PMPI tool. It prints how many calls of MPI_Isend it saw. */
#include <mpi.h>
#include <stdio.h>

static int sends;

int MPI_Isend(const void *data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    sends++;
    return PMPI_Isend(data, count, type, peer, tag, comm, request);
}

int MPI_Finalize(void)
{
    printf("%d sends\n", sends);
    return PMPI_Finalize();
}
