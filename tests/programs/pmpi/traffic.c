/* Three ranks make calls whose counts and bytes test_pmpi.py states. Each case is a function. */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define CASE __attribute__((noinline)) static void
#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

static int rank, right, left, out[4096], in[4096];

static void check(int holds)
{
    if (!holds)
        MPI_Abort(WORLD, 9);
}

CASE short_receive(void)
{
    MPI_Status status;

    if (rank == 0) {
        MPI_Send(out, 10, MPI_INT, 2, 7, WORLD);
        MPI_Ssend(out, 3, MPI_INT, 2, 8, WORLD);
    } else if (rank == 2) {
        MPI_Recv(in, 100, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, IGNORE);
        MPI_Recv(in, 100, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
        check(status.MPI_SOURCE == 0 && status.MPI_TAG == 8);
    }
    MPI_Barrier(WORLD);
}

CASE nobody(void)
{
    MPI_Request requests[2];

    MPI_Sendrecv(out, 5, MPI_INT, MPI_PROC_NULL, 0, in, 5, MPI_INT, MPI_PROC_NULL, 0, WORLD,
                 IGNORE);
    MPI_Irecv(in, 5, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[0]);
    MPI_Irecv(in, 5, MPI_INT, left, 999, WORLD, &requests[1]);
    MPI_Cancel(&requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

/* Message i has i ints. Each way of completing takes 200 of them at once. */
CASE completions(void)
{
    enum { COUNT = 200 };
    static int space[COUNT][COUNT];
    MPI_Request requests[COUNT], sends[COUNT];
    int indices[COUNT], done, index, flag;

    for (int way = 0; way < 8; way++) {
        for (int i = 0; i < COUNT; i++) {
            MPI_Irecv(space[i], COUNT, MPI_INT, left, i, WORLD, &requests[i]);
            MPI_Isend(out, i, MPI_INT, right, i, WORLD, &sends[i]);
        }
        for (int finished = 0; finished < COUNT; finished += flag ? done : 0) {
            flag = 1, done = way < 2 ? COUNT : 1;
            if (way == 0)
                MPI_Waitall(COUNT, requests, MPI_STATUSES_IGNORE);
            else if (way == 1)
                MPI_Testall(COUNT, requests, &flag, MPI_STATUSES_IGNORE);
            else if (way == 2)
                MPI_Wait(&requests[finished], IGNORE);
            else if (way == 3)
                MPI_Test(&requests[finished], &flag, IGNORE);
            else if (way == 4)
                MPI_Waitany(COUNT, requests, &index, IGNORE);
            else if (way == 5)
                MPI_Testany(COUNT, requests, &index, &flag, IGNORE);
            else if (way == 6)
                MPI_Waitsome(COUNT, requests, &done, indices, MPI_STATUSES_IGNORE);
            else
                MPI_Testsome(COUNT, requests, &done, indices, MPI_STATUSES_IGNORE);
        }
        MPI_Waitall(COUNT, sends, MPI_STATUSES_IGNORE);
    }
}

/* The type has 6 ints and gaps, and is freed while in use. */
CASE persistent(void)
{
    MPI_Request requests[2];
    MPI_Datatype strided;

    MPI_Type_vector(3, 2, 10, MPI_INT, &strided);
    MPI_Type_commit(&strided);
    MPI_Send_init(out, 1, strided, right, 0, WORLD, &requests[0]);
    MPI_Recv_init(in, 4, strided, left, 0, WORLD, &requests[1]);
    MPI_Type_free(&strided);
    for (int i = 0; i < 5; i++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Wait(&requests[1], IGNORE);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

/* Rank 0 sends to rank 1 of each: world rank 1, then 2. The second reuses the first's handle. */
CASE subgroups(void)
{
    for (int other = 1; other <= 2; other++) {
        MPI_Comm pair;
        MPI_Message message;
        MPI_Comm_split(WORLD, rank == 0 || rank == other, rank, &pair);
        if (rank == 0)
            MPI_Send(out, 100 * other, MPI_BYTE, 1, 0, pair);
        if (rank == other) {
            MPI_Mprobe(0, 0, pair, &message, IGNORE);
            MPI_Mrecv(in, 1000, MPI_BYTE, &message, IGNORE);
        }
        MPI_Comm_free(&pair);
    }
}

/* Between ranks 0 and 1 on one side, and rank 2. */
CASE between_groups(void)
{
    MPI_Comm side, both;
    int root = rank == 2 ? 0 : rank == 0 ? MPI_ROOT : MPI_PROC_NULL;

    MPI_Comm_split(WORLD, rank == 2, rank, &side);
    MPI_Intercomm_create(side, 0, WORLD, rank == 2 ? 0 : 2, 0, &both);
    if (rank == 1)
        MPI_Send(out, 7, MPI_BYTE, 0, 0, both);
    if (rank == 2)
        MPI_Recv(in, 7, MPI_BYTE, 1, 0, both, IGNORE);
    MPI_Bcast(out, 5, MPI_INT, root, both);
    MPI_Alltoall(out, 1, MPI_INT, in, 1, MPI_INT, both);
}

CASE collectives(void)
{
    const int counts[] = {1, 2, 3}, places[] = {0, 10, 20};
    MPI_Request request;

    MPI_Allreduce(MPI_IN_PLACE, in, 4, MPI_INT, MPI_SUM, WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, 999, MPI_DATATYPE_NULL, in, counts, places, MPI_INT, WORLD);
    MPI_Alltoall(MPI_IN_PLACE, 999, MPI_DATATYPE_NULL, in, 2, MPI_INT, WORLD);
    if (rank == 1) {
        MPI_Gather(MPI_IN_PLACE, 999, MPI_DATATYPE_NULL, in, 5, MPI_INT, 1, WORLD);
        MPI_Scatterv(out, counts, places, MPI_INT, MPI_IN_PLACE, 999, MPI_DATATYPE_NULL, 1, WORLD);
    } else {
        MPI_Gather(out, 5, MPI_INT, NULL, 999, MPI_DATATYPE_NULL, 1, WORLD);
        MPI_Scatterv(NULL, NULL, NULL, MPI_DATATYPE_NULL, in, counts[rank], MPI_INT, 1, WORLD);
    }
    MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, WORLD);
    MPI_Ibcast(out, 9, MPI_INT, 0, WORLD, &request);
    MPI_Wait(&request, IGNORE);
}

CASE one_sided(void)
{
    MPI_Win window;
    int *base;

    MPI_Win_allocate(400, 4, MPI_INFO_NULL, WORLD, &base, &window);
    MPI_Win_fence(0, window);
    if (rank == 2) {
        MPI_Put(out, 3, MPI_INT, 1, 0, 3, MPI_INT, window);
        MPI_Get(in, 11, MPI_INT, 1, 20, 11, MPI_INT, window);
    }
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

/* The file has 120 bytes, so the read is short. MPI-IO's own collectives must not show. */
CASE files(void)
{
    MPI_File file;

    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_set_atomicity(file, 0);
    MPI_File_write_at_all(file, (MPI_Offset)40 * rank, out, 10, MPI_INT, IGNORE);
    MPI_File_sync(file);
    MPI_Barrier(WORLD);
    MPI_File_read_at(file, 100, in, 10, MPI_INT, IGNORE);
    MPI_File_close(&file);
}

static void *exchange(void *argument)
{
    int tag = *(int *)argument, space[8];

    for (int i = 0; i < 2000; i++) {
        MPI_Request requests[2];
        MPI_Irecv(space, 8, MPI_INT, 0, tag, MPI_COMM_SELF, &requests[0]);
        MPI_Isend(out, tag, MPI_INT, 0, tag, MPI_COMM_SELF, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    return NULL;
}

CASE threads(void)
{
    int tags[] = {1, 2, 3, 4};
    pthread_t ids[4];

    for (int i = 0; i < 4; i++)
        pthread_create(&ids[i], NULL, exchange, &tags[i]);
    for (int i = 0; i < 4; i++)
        pthread_join(ids[i], NULL);
}

/* Rank 0 is in a receive when rank 1 has it killed, 0.3 s later. */
CASE killed(void)
{
    MPI_Barrier(WORLD);
    if (rank == 1) {
        nanosleep(&(struct timespec){0, 300000000}, NULL);
        raise(SIGKILL);
    }
    MPI_Recv(in, 1, MPI_INT, 1, 0, WORLD, IGNORE);
}

int main(int count, char **words)
{
    const char *mode = count > 1 ? words[1] : "";
    int level, size;

    MPI_Init_thread(&count, &words,
                    strcmp(mode, "threads") ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    right = (rank + 1) % size;
    left = (rank + size - 1) % size;
    check(!getenv("LD_PRELOAD") && !getenv("SONDE_RAW"));
    if (strcmp(mode, "threads") == 0) {
        threads();
    } else if (strcmp(mode, "killed") == 0) {
        killed();
    } else if (strcmp(mode, "empty") != 0) {
        short_receive();
        nobody();
        completions();
        persistent();
        subgroups();
        between_groups();
        collectives();
        one_sided();
        files();
    }
    MPI_Finalize();
    return 0;
}
