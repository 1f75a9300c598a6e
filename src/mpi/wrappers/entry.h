/* The names that the library exports. Each is a stub that jumps through its entry, so nothing is
 * assumed of the arguments until the MPI is known.
 *
 * Calls are measured at the PMPI_ level, which every route passes once: MPI_ names, the Fortran
 * bindings, and a program's own wrappers. The entries above it only tell it who the caller is. */
#ifndef SONDE_MPI_ENTRY_H
#define SONDE_MPI_ENTRY_H

#include "mpi/calls.h"

enum entry_level { ENTRY_PMPI, ENTRY_MPI, ENTRY_FORTRAN };

/* Threads may fill one in at the same time, with the same values. */
struct entry {
    void *target; /* where the stub jumps; first */
    void *next;   /* the definition that it hides */
    const char *name;
    enum mpi_function function;
    enum entry_level level;
};

struct wrapper {
    void *code;
    struct entry *real; /* its PMPI_ entry */
    const char *name;
    enum mpi_family family;
};

extern __attribute__((visibility("hidden"))) const struct wrapper wrappers[CALL_COUNT];

/* The entry whose stub ran last. */
extern _Thread_local struct entry *entry_taken;

/* Every argument of a wrapped function is an integer or a pointer, and none has more than these. */
#define ENTRY_WORDS(type)                                                                   \
    type a, type b, type c, type d, type e, type f, type g, type h, type i, type j, type k, \
        type l, type m, type n

/* Every entry's first target, and the lasting one of those that lead to other code. */
uintptr_t entry_forward(ENTRY_WORDS(uintptr_t));

#endif
