/* Two ranks use the rarer parts of MPI; test_pmpi.py states their counts and bytes. With "session"
 * they never call MPI_Init, and with "spawn" one rank starts a second job. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#define CASE __attribute__((noinline)) static void
#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

static int rank, other, out[256], in[256];

static void check(int holds)
{
    if (!holds)
        abort();
}

/* The second message does not fit. MPI may leave the third for another wait. */
CASE one_of_three_fails(void)
{
    MPI_Request requests[3];
    MPI_Status statuses[3];
    MPI_Comm lenient;
    int kind;

    MPI_Comm_dup(WORLD, &lenient);
    MPI_Comm_set_errhandler(lenient, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    for (int i = 0; i < 3; i++) {
        if (rank == 0)
            MPI_Send(out, (int[]){3, 10, 5}[i], MPI_INT, 1, 0, lenient);
        else
            MPI_Irecv(in + 10 * i, 5, MPI_INT, 0, 0, lenient, &requests[i]);
    }
    if (rank == 1) {
        MPI_Error_class(MPI_Waitall(3, requests, statuses), &kind);
        check(kind == MPI_ERR_IN_STATUS);
        MPI_Waitall(3, requests, statuses);
    }
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
}

/* In a line of two, rank 0 has only its second neighbour and rank 1 only its first. */
CASE grid_edges(void)
{
    int counts[] = {1, 2}, into_counts[] = {2, 1}, places[] = {0, 8}, ones[] = {1, 1};
    MPI_Datatype types[] = {MPI_SHORT, MPI_INT}, into_types[] = {MPI_INT, MPI_SHORT};
    MPI_Aint bytes[] = {0, 8};
    MPI_Comm line;

    MPI_Cart_create(WORLD, 1, (int[]){2}, (int[]){0}, 0, &line);
    MPI_Neighbor_alltoall(out, 3, MPI_INT, in, 3, MPI_INT, line);
    MPI_Neighbor_alltoallv(out, counts, places, MPI_INT, in, into_counts, places, MPI_INT, line);
    MPI_Neighbor_alltoallw(out, ones, bytes, types, in, ones, bytes, into_types, line);
}

/* Rank 0 is the root. Arguments that do not count on a rank are nonsense there. */
CASE rooted_between_groups(void)
{
    const int counts[] = {6}, places[] = {0};
    MPI_Comm bridge;

    MPI_Intercomm_create(MPI_COMM_SELF, 0, WORLD, other, 9, &bridge);
    if (rank == 0) {
        MPI_Gatherv(NULL, 999, MPI_DATATYPE_NULL, in, counts, places, MPI_INT, MPI_ROOT, bridge);
        MPI_Scatter(out, 2, MPI_INT, NULL, 999, MPI_DATATYPE_NULL, MPI_ROOT, bridge);
    } else {
        MPI_Gatherv(out, 6, MPI_INT, NULL, NULL, NULL, MPI_DATATYPE_NULL, 0, bridge);
        MPI_Scatter(NULL, 999, MPI_DATATYPE_NULL, in, 2, MPI_INT, 0, bridge);
    }
}

/* Each start finds the last message still under way. */
CASE buffered_again(void)
{
    enum { SIZE = 1 << 20 };
    static char data[SIZE], room[4 * SIZE];
    MPI_Request request;
    void *place;
    int size;

    if (rank == 0) {
        MPI_Buffer_attach(room, sizeof room);
        MPI_Bsend_init(data, SIZE, MPI_CHAR, 1, 0, WORLD, &request);
        for (int i = 0; i < 3; i++) {
            MPI_Start(&request);
            MPI_Wait(&request, IGNORE);
        }
        MPI_Request_free(&request);
    }
    MPI_Barrier(WORLD);
    for (int i = 0; rank == 1 && i < 3; i++)
        MPI_Recv(data, SIZE, MPI_CHAR, 0, 0, WORLD, IGNORE);
    if (rank == 0)
        MPI_Buffer_detach(&place, &size);
}

/* The statuses still describe the message when they are used again. */
CASE inactive(void)
{
    MPI_Request requests[] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Status statuses[2];
    int index, done, indices[2];

    MPI_Recv_init(in, 50, MPI_INT, other, 0, WORLD, &requests[1]);
    MPI_Start(&requests[1]);
    MPI_Send(out, 7, MPI_INT, other, 0, WORLD);
    MPI_Request_get_status(requests[1], &done, IGNORE);
    MPI_Waitall(2, requests, statuses);
    MPI_Waitany(2, requests, &index, &statuses[1]);
    MPI_Testsome(2, requests, &done, indices, statuses);
    MPI_Waitall(2, requests, statuses);
    check(index == MPI_UNDEFINED && done == MPI_UNDEFINED);
    MPI_Request_free(&requests[1]);
}

/* A broadcast to oneself touches no data. */
CASE huge_type(void)
{
    MPI_Datatype gigabyte;

    MPI_Type_contiguous(1 << 30, MPI_CHAR, &gigabyte);
    MPI_Type_commit(&gigabyte);
    MPI_Bcast(out, 5, gigabyte, 0, MPI_COMM_SELF);
    MPI_Type_free(&gigabyte);
}

CASE freed_early(void)
{
    MPI_Request requests[2];
    MPI_Datatype sparse;
    MPI_Comm copy;

    MPI_Comm_dup(WORLD, &copy);
    MPI_Type_vector(3, 1, 2, MPI_INT, &sparse);
    MPI_Type_commit(&sparse);
    MPI_Irecv(in, 9, sparse, other, 0, copy, &requests[0]);
    MPI_Isend(out, 2, sparse, other, 0, copy, &requests[1]);
    MPI_Type_free(&sparse);
    MPI_Comm_free(&copy);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

CASE split_files(void)
{
    MPI_Status status;
    MPI_File file;

    MPI_File_open(WORLD, "split", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write_at_all_begin(file, 20 * rank, out, 5, MPI_INT);
    MPI_File_write_at_all_end(file, out, IGNORE);
    MPI_File_sync(file);
    MPI_Barrier(WORLD);
    for (int count = 3; count >= 0; count -= 3) {
        MPI_File_read_at_all_begin(file, 0, in, count, MPI_INT);
        MPI_File_read_at_all_end(file, in, &status);
    }
    MPI_File_close(&file);
}

CASE spawn(char **words)
{
    MPI_Comm bridge;

    MPI_Comm_get_parent(&bridge);
    if (bridge == MPI_COMM_NULL)
        MPI_Comm_spawn(words[0], words + 1, 1, MPI_INFO_NULL, 0, WORLD, &bridge,
                       MPI_ERRCODES_IGNORE);
    MPI_Sendrecv(out, 1, MPI_INT, 0, 0, in, 1, MPI_INT, 0, 0, bridge, IGNORE);
    MPI_Comm_disconnect(&bridge);
}

#if MPI_VERSION >= 4
CASE large_counts(void)
{
    MPI_Count counts[] = {1 + rank, 2 + rank};
    MPI_Aint places[] = {0, 8};
    MPI_Request request;

    MPI_Irecv_c(in, 100, MPI_INT, other, 0, WORLD, &request);
    MPI_Send_c(out, 10, MPI_INT, other, 0, WORLD);
    MPI_Wait(&request, IGNORE);
    MPI_Bcast_c(out, 3LL << 30, MPI_CHAR, 0, MPI_COMM_SELF);
    MPI_Alltoallv_c(out, counts, places, MPI_INT, in, counts, places, MPI_INT, WORLD);
    MPI_Iallreduce_c(out, in, 2, MPI_INT, MPI_SUM, WORLD, &request);
    MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
}

CASE exchanges(void)
{
    MPI_Request request;

    MPI_Isendrecv(out, 6, MPI_INT, other, 0, in, 6, MPI_INT, other, 0, WORLD, &request);
    MPI_Wait(&request, IGNORE);
    MPI_Isendrecv_replace_c(in, 2, MPI_INT, other, 0, other, 0, WORLD, &request);
    MPI_Wait(&request, IGNORE);
}

CASE persistent_collectives(void)
{
    MPI_Request requests[3];

    MPI_Allreduce_init(out, in, 2, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Bcast_init_c(in + 10, 5, MPI_INT, 0, WORLD, MPI_INFO_NULL, &requests[1]);
    MPI_Barrier_init(WORLD, MPI_INFO_NULL, &requests[2]);
    for (int i = 0; i < 3; i++) {
        MPI_Startall(3, requests);
        MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    }
    for (int i = 0; i < 3; i++)
        MPI_Request_free(&requests[i]);
}

CASE partitions(void)
{
    MPI_Request request;

    if (rank == 0)
        MPI_Psend_init(out, 4, 6, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &request);
    else
        MPI_Precv_init(in, 2, 12, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, &request);
    for (int i = 0; i < 2; i++) {
        MPI_Start(&request);
        if (rank == 0) {
            MPI_Pready(0, request);
            MPI_Pready_range(1, 3, request);
        }
        MPI_Wait(&request, IGNORE);
    }
    MPI_Request_free(&request);
}

CASE session_alone(void)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;

    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "corners", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Comm_rank(comm, &rank);
    if (rank == 1)
        MPI_Send(out, 9, MPI_INT, 0, 0, comm);
    else
        MPI_Recv(in, 50, MPI_INT, 1, 0, comm, IGNORE);
    MPI_Group_free(&group);
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&session);
}
#endif

static void (*const cases[])(void) = {
    one_of_three_fails, grid_edges,  rooted_between_groups,  buffered_again, inactive, huge_type,
    freed_early,        split_files,
#if MPI_VERSION >= 4
    large_counts,       exchanges,   persistent_collectives, partitions,
#endif
};

int main(int count, char **words)
{
#if MPI_VERSION >= 4
    if (count > 1 && strcmp(words[1], "session") == 0) {
        session_alone();
        return 0;
    }
#endif
    MPI_Init(0, 0);
    MPI_Comm_rank(WORLD, &rank);
    other = 1 - rank;
    if (count > 1)
        spawn(words);
    for (size_t i = 0; count == 1 && i < sizeof cases / sizeof *cases; i++)
        cases[i]();
    return MPI_Finalize();
}
