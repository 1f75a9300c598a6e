/* The MPI library that the program has loaded. */
#ifndef SONDE_MPI_LIBRARY_H
#define SONDE_MPI_LIBRARY_H

#include "mpi/calls.h"

#if HAS_MPI_4_CALLS
#define SESSION_QUERIES(X) X(Group_from_session_pset)
#else
#define SESSION_QUERIES(X)
#endif

/* What the wrappers ask of it. None of these communicates. */
#define LIBRARY_QUERIES(X)        \
    X(Cart_shift)                 \
    X(Cartdim_get)                \
    X(Comm_group)                 \
    X(Comm_rank)                  \
    X(Comm_remote_group)          \
    X(Comm_remote_size)           \
    X(Comm_size)                  \
    X(Comm_test_inter)            \
    X(Dist_graph_neighbors_count) \
    X(Error_class)                \
    X(Get_elements_x)             \
    X(Get_library_version)        \
    X(Graph_neighbors_count)      \
    X(Group_free)                 \
    X(Group_rank)                 \
    X(Group_size)                 \
    X(Group_translate_ranks)      \
    X(Query_thread)               \
    X(Test_cancelled) X(Topo_test) X(Type_size_x) X(Win_get_group) SESSION_QUERIES(X)

struct library {
    bool has_fortran; /* its run time is loaded */
    /* Open MPI's constants are addresses in the library. */
    MPI_Comm world, null_comm;
    MPI_Datatype byte;
    MPI_Request null_request;
    MPI_Message no_message;
    MPI_Op no_op;
#define MEMBER(Name) __typeof__(PMPI_##Name) *(Name);
    LIBRARY_QUERIES(MEMBER)
#undef MEMBER
};

extern __attribute__((visibility("hidden"))) struct library library;

/* Fills in `library`, once. False if the MPI that is loaded is not the one of this build. */
bool library_bind(void);

/* The definition that the program would reach without the wrappers, or NULL. */
void *library_next(const char *name) EXPORTED(library_next);

/* Whether the code at `address` is the MPI's own. */
bool library_holds(uintptr_t address);

#endif
