/* The wrapped MPI functions, and how other parts of sonde follow their calls. */
#ifndef SONDE_MPI_CALLS_H
#define SONDE_MPI_CALLS_H

#include "runtime/export.h"

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Open MPI 5 has all of them but the large counts, and so still calls itself MPI 3.1. */
#if MPI_VERSION >= 4 || (defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION >= 5)
#define HAS_MPI_4_CALLS 1
#else
#define HAS_MPI_4_CALLS 0
#endif

enum mpi_function {
#define MPI_ROW(Name, ...) CALL_##Name,
#include "mpi/calls.def"
    CALL_COUNT
};

enum mpi_family {
    FAMILY_LIFE,
    FAMILY_SEND, /* these four block */
    FAMILY_RECEIVE,
    FAMILY_EXCHANGE,
    FAMILY_COLLECTIVE,
    FAMILY_START, /* of something that a request stands for */
    FAMILY_WAIT,
    FAMILY_TEST,
    FAMILY_LOCAL,
    FAMILY_CREATE, /* these two: of a communicator or a window */
    FAMILY_RELEASE,
    FAMILY_ONE_SIDED,
    FAMILY_IO,
};

/* A thread's outermost MPI call, from C or Fortran. */
struct mpi_event {
    enum mpi_function function;
    enum mpi_family family;
    const char *name; /* "MPI_Send" */
    MPI_Comm comm;    /* 0 if the function takes none */
    uintptr_t site;   /* the return address */
    uint64_t bytes;   /* so far; those of a non-blocking receive come with its wait or test */
};

/* A point-to-point message that a call has sent, or whose receive it has completed. */
struct mpi_message {
    bool is_arrival;
    int peer; /* of a send, in MPI_COMM_WORLD; of an arrival, in the receive's communicator */
    int tag;
    uint64_t bytes;
};

/* Any member may be NULL. They run inside the call, so their own MPI calls are not seen. */
struct mpi_observer {
    void (*before)(const struct mpi_event *event);
    void (*message)(const struct mpi_event *event, const struct mpi_message *message);
    void (*after)(const struct mpi_event *event);
    struct mpi_observer *next; /* not the caller's to set */
};

/* Adds an observer, once and for good. It needs no recording, only that the wrappers' library
 * comes before the MPI's in the loader's order. */
void mpi_observe(struct mpi_observer *observer) EXPORTED(mpi_observe);

#endif
