/* launched [ACTION]: each rank burns some CPU time and meets the others. Then, by ACTION, rank 1
 * aborts, is killed or fails after MPI_Finalize, or all hang, or each starts a child. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

__attribute__((noinline)) static void work(double seconds)
{
    clock_t end = clock() + (clock_t)(seconds * CLOCKS_PER_SEC);

    while (clock() < end)
        for (volatile int i = 0; i < 100000; i++)
            continue;
}

int main(int count, char **words)
{
    const char *action = count > 1 ? words[1] : "";
    int rank, status = 0;

    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    work(0.05);
    MPI_Barrier(MPI_COMM_WORLD);
    printf("rank %d ready\n", rank);
    fflush(stdout);
    if (rank == 1 && strcmp(action, "abort") == 0)
        MPI_Abort(MPI_COMM_WORLD, 7);
    if (rank == 1 && strcmp(action, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(action, "hang") == 0)
        sleep(60);
    if (strcmp(action, "child") == 0)
        status = system("env -i /bin/sleep 0");
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return rank == 1 && strcmp(action, "fail") == 0 ? 3 : status;
}
