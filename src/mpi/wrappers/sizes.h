/* The bytes of a call that has succeeded. Only arguments that count on this rank are read. */
#ifndef SONDE_MPI_SIZES_H
#define SONDE_MPI_SIZES_H

#include "mpi/calls.h"

/* A buffer with a block for each rank. */
struct blocks {
    MPI_Count count;
    const void *counts; /* if they differ */
    bool is_large;      /* they are MPI_Count, not int */
    MPI_Datatype type;
    const MPI_Datatype *types; /* likewise */
};

#define IS_LARGE(counts) (sizeof *(counts) > sizeof(int))
#define EVEN(n, t) ((struct blocks){.count = (n), .type = (t)})
#define UNEVEN(n, t) ((struct blocks){.counts = (n), .is_large = IS_LARGE(n), .type = (t)})
#define MIXED(n, t) ((struct blocks){.counts = (n), .is_large = IS_LARGE(n), .types = (t)})

/* Without the type's gaps. */
uint64_t size_of(MPI_Count count, MPI_Datatype type);
uint64_t arrived_bytes(const MPI_Status *status);

/* The ranks of the caller's own group. */
int own_size(MPI_Comm comm);

uint64_t all_bytes(int count, struct blocks blocks);
uint64_t neighbor_bytes(MPI_Comm comm, struct blocks out);
uint64_t rooted_bytes(int root, MPI_Count count, MPI_Datatype type);

/* `data` is the send buffer, which may be MPI_IN_PLACE. */
uint64_t own_bytes(MPI_Comm comm, const void *data, struct blocks out, struct blocks into);
uint64_t gather_bytes(MPI_Comm comm, int root, const void *data, struct blocks out,
                      struct blocks into);
uint64_t alltoall_bytes(MPI_Comm comm, const void *data, struct blocks out, struct blocks into);
uint64_t scatter_bytes(MPI_Comm comm, int root, struct blocks out, struct blocks into);

#endif
