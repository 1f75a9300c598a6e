/* Translates ranks to those of MPI_COMM_WORLD. The result is negative for one that has none. */
#ifndef SONDE_MPI_PEERS_H
#define SONDE_MPI_PEERS_H

#include "mpi/calls.h"

struct known_peer {
    uint64_t generation;
    int world_rank;
};

/* In an inter-communicator, `rank` is of the remote group. */
int peer_in_comm(MPI_Comm comm, int rank);
int peer_in_window(MPI_Win window, int rank);

/* Call before a communicator or a window is released. */
void peers_forget(void);

#endif
