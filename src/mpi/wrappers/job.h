/* This process's place in MPI_COMM_WORLD. */
#ifndef SONDE_MPI_JOB_H
#define SONDE_MPI_JOB_H

#include <stdbool.h>

struct world {
    bool exists;    /* MPI_Init has returned */
    bool is_serial; /* no two threads may be in MPI at once */
};

extern __attribute__((visibility("hidden"))) struct world world;

/* At the end of MPI_Init, and at the start of MPI_Finalize. */
void job_begin(void);
void job_finalize(void);

#endif
