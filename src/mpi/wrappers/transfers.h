/* Books data that moves between two ranks: to the call, and to the traffic by peer. Each message
 * is traffic once, at the rank that sends or fetches it. */
#ifndef SONDE_MPI_TRANSFERS_H
#define SONDE_MPI_TRANSFERS_H

#include "mpi/wrappers/call.h"
#include "mpi/wrappers/sizes.h"

/* A message, as one of its ends knows it. */
struct side {
    uint64_t bytes;
    int peer, tag;
};

/* `peer` is a rank of the call's communicator, or MPI_PROC_NULL. */
void sent(struct call *call, uint64_t bytes, int peer, int tag);
void sent_to_world_rank(struct call *call, uint64_t bytes, int world_rank, int tag);
void received(struct call *call, const MPI_Status *status);
void exchanged(struct call *call, uint64_t bytes, int peer, int tag, const MPI_Status *status);

/* These show the observers a message that has arrived, and return its bytes. */
uint64_t arrived(const struct call *call, struct posting posting, struct side from);
uint64_t arrival(const struct call *call, struct posting posting, const MPI_Status *status);

void put(struct call *call, MPI_Win window, int peer, uint64_t bytes);
void got(struct call *call, MPI_Win window, int peer, uint64_t bytes);
void swapped(struct call *call, MPI_Win window, int peer, uint64_t bytes);
void fetched(struct call *call, MPI_Win window, int peer, MPI_Op op, struct blocks out,
             struct blocks target);

/* False for the message that a probe of MPI_PROC_NULL finds. */
bool is_real_message(const MPI_Message *message);

#endif
