/* Each thread's records in the stream, and the memory that finds them. */
#ifndef SONDE_MPI_LEDGER_H
#define SONDE_MPI_LEDGER_H

#include "common/stream/mpi_record.h"
#include "mpi/calls.h"
#include "mpi/wrappers/table.h"
#include "runtime/core/thread.h"

struct known_site {
    struct raw_mpi_site *record; /* NULL without a recording, or without space */
    bool is_internal;            /* the MPI calls itself there */
    uint64_t walked_until;       /* in ticks: its walks have used up their share of time to then */
};

/* A call must ask this before the rest. `thread` is the caller, or NULL if it is not recorded. */
struct known_site ledger_site(struct thread *thread, enum mpi_function function,
                              uintptr_t return_address);

/* Fortran's coarrays call MPI's C functions from a run time, which is often linked in statically
 * and is known only by its symbols. So where Fortran is loaded, such a call is told apart by its
 * callers. Gives the site's own record for calls too frequent to walk. */
struct raw_mpi_site *ledger_site_by_callers(struct thread *thread, enum mpi_function function,
                                            uintptr_t return_address);

/* Counts a message to a rank of MPI_COMM_WORLD, or one that was fetched from it. */
void ledger_add_traffic(struct thread *thread, int peer, bool is_fetched, uint64_t bytes);

/* Adds a copy of a record, whose head is filled in. NULL if there is no space. */
void *ledger_append(struct thread *thread, enum raw_type type, const void *record, size_t size);

/* The thread's table for peers.c. */
struct table *ledger_peers(void);

/* Memory that lasts until the thread asks again; NULL if there is none. */
void *ledger_scratch(size_t size);

#endif
