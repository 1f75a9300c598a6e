/* This process's place in MPI_COMM_WORLD. */
#ifndef SONDE_MPI_JOB_H
#define SONDE_MPI_JOB_H

#include "mpi/calls.h"
#include "runtime/counting/claim.h"

#include <stdbool.h>

struct world {
    bool exists;    /* MPI_Init or MPI_Session_init has returned, and its end is still to come */
    bool is_serial; /* no two threads may be in MPI at once */
};

extern __attribute__((visibility("hidden"))) struct world world;

/* Guards a table that all threads share. */
static inline void world_lock(_Atomic bool *is_locked)
{
    while (!world.is_serial && !claim(is_locked, CLAIM_PATIENTLY))
        continue;
}

static inline void world_unlock(_Atomic bool *is_locked)
{
    atomic_store_explicit(is_locked, false, memory_order_release);
}

/* At the end of MPI_Init, and at the start of MPI_Finalize. */
void job_begin(void);
void job_finalize(void);

#if HAS_MPI_4_CALLS
/* Likewise. A program may have sessions beside MPI_COMM_WORLD, or in its place. */
void job_begin_session(MPI_Session session);
void job_finalize_session(const MPI_Session *session);
#endif

/* All ranks of the job, while the world exists. The caller frees it. */
MPI_Group world_group(void);

#endif
