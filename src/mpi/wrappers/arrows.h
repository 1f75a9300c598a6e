/* Writes the two ends of each message to the trace, so that they can be joined by an arrow. Ranks
 * agree on what to call a communicator without talking. All of this does nothing unless the run is
 * traced, and is for calls that have succeeded. */
#ifndef SONDE_MPI_ARROWS_H
#define SONDE_MPI_ARROWS_H

#include "mpi/calls.h"

/* What is known of a send or a receive when it is posted. */
struct posting {
    uint64_t communicator; /* 0 if it is not traced */
    uint64_t order;
    int own_rank;
};

struct posting arrows_post(MPI_Comm comm, bool is_receive);
/* Each start of a persistent request is posted anew. */
void arrows_repost(struct posting *posting);

/* A matching probe posts the receive, and the call that gets its message takes it over. */
void arrows_match(MPI_Comm comm, MPI_Message message);
struct posting arrows_take_match(const MPI_Message *message);

/* `peer` is a rank of the communicator. */
void arrows_sent(struct posting posting, int peer, int tag);
void arrows_arrived(struct posting posting, int peer, int tag);

void arrows_comm_made(MPI_Comm made);
void arrows_comm_copied(MPI_Comm comm, MPI_Comm made);

#endif
