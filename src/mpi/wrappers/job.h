/* This process's place in MPI_COMM_WORLD. */
#ifndef SONDE_MPI_JOB_H
#define SONDE_MPI_JOB_H

#include "runtime/counting/claim.h"

#include <stdbool.h>

struct world {
    bool exists;    /* MPI_Init has returned */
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

#endif
