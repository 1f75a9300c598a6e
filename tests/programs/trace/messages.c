/* Two ranks pass 18 messages in every way that could join the wrong two ends. Each call that sends
 * one, and each that completes its receive, is in a region with the message's name. */
#include <mpi.h>
#include <sonde.h>

#define AS(name, call)     \
    do {                   \
        SONDE_SCOPE(name); \
        call;              \
    } while (0)
#define ONE(peer, tag, comm) &data[0], 1, MPI_INT, peer, tag, comm
#define OTHER(peer, tag, comm) &data[1], 1, MPI_INT, peer, tag, comm
#define WORLD MPI_COMM_WORLD
#define UNSEEN MPI_STATUS_IGNORE

static int data[2];
static MPI_Request requests[2];
static MPI_Comm copy, reversed, bridge, later[2];

static void send_all(void)
{
    AS("plain", MPI_Send(ONE(1, 0, WORLD)));
    AS("posted first", MPI_Send(ONE(1, 0, WORLD)));
    AS("posted second", MPI_Send(ONE(1, 0, WORLD)));
    AS("tag 1", MPI_Isend(ONE(1, 1, WORLD), &requests[0]));
    AS("tag 2", MPI_Isend(ONE(1, 2, WORLD), &requests[1]));
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    AS("world", MPI_Isend(ONE(1, 0, WORLD), &requests[0]));
    AS("copy", MPI_Isend(ONE(1, 0, copy), &requests[1]));
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    AS("reversed", MPI_Send(ONE(0, 0, reversed)));
    AS("bridge", MPI_Send(ONE(0, 0, bridge)));
    AS("probed", MPI_Send(ONE(1, 0, WORLD)));
    AS("after probe", MPI_Send(ONE(1, 0, WORLD)));
    MPI_Send_init(ONE(1, 0, WORLD), requests);
    AS("again", MPI_Start(requests));
    MPI_Wait(requests, UNSEEN);
    AS("and again", MPI_Start(requests));
    MPI_Wait(requests, UNSEEN);
    MPI_Request_free(requests);
    AS("copy of twin", MPI_Send(ONE(1, 0, later[0])));
    AS("copy of copy", MPI_Send(ONE(1, 0, later[1])));
    AS("back", MPI_Recv(ONE(0, 0, bridge), UNSEEN));
}

static void receive_all(void)
{
    MPI_Message message;

    AS("plain", MPI_Recv(ONE(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD), UNSEEN));
    MPI_Irecv(ONE(MPI_ANY_SOURCE, 0, WORLD), &requests[0]);
    MPI_Irecv(OTHER(0, 0, WORLD), &requests[1]);
    AS("posted second", MPI_Wait(&requests[1], UNSEEN));
    AS("posted first", MPI_Wait(&requests[0], UNSEEN));
    AS("tag 2", MPI_Recv(ONE(0, 2, WORLD), UNSEEN));
    AS("tag 1", MPI_Recv(ONE(0, 1, WORLD), UNSEEN));
    AS("copy", MPI_Recv(ONE(0, 0, copy), UNSEEN));
    AS("world", MPI_Recv(ONE(0, 0, WORLD), UNSEEN));
    AS("reversed", MPI_Recv(ONE(1, 0, reversed), UNSEEN));
    AS("bridge", MPI_Recv(ONE(0, 0, bridge), UNSEEN));
    MPI_Mprobe(0, 0, WORLD, &message, UNSEEN);
    AS("after probe", MPI_Recv(ONE(0, 0, WORLD), UNSEEN));
    AS("probed", MPI_Mrecv(data, 1, MPI_INT, &message, UNSEEN));
    MPI_Recv_init(ONE(0, 0, WORLD), requests);
    MPI_Start(requests);
    AS("again", MPI_Wait(requests, UNSEEN));
    MPI_Start(requests);
    AS("and again", MPI_Waitall(1, requests, MPI_STATUSES_IGNORE));
    MPI_Request_free(requests);
    AS("copy of twin", MPI_Recv(ONE(0, 0, later[0]), UNSEEN));
    AS("copy of copy", MPI_Recv(ONE(0, 0, later[1]), UNSEEN));
    AS("back", MPI_Send(ONE(0, 0, bridge)));
}

int main(void)
{
    MPI_Comm alone, twin;
    int rank;

    MPI_Init(0, 0);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    MPI_Comm_split(WORLD, rank, 0, &alone);
    MPI_Intercomm_create(alone, 0, WORLD, 1 - rank, 9, &bridge);
    MPI_Comm_dup(WORLD, &twin);
    for (int i = rank; i < rank + 2; i++) /* in another order on each rank */
        MPI_Comm_idup(i % 2 ? copy : twin, &later[i % 2], &requests[i % 2]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    (rank ? receive_all : send_all)();
    MPI_Send(ONE(MPI_PROC_NULL, 0, WORLD));
    AS("swap", MPI_Sendrecv_replace(data, 1, MPI_INT, 1 - rank, 0, 1 - rank, 0, WORLD, UNSEEN));
    return MPI_Finalize();
}
