/* GPTL's calls for MPI programs. Every rank of `comm` must make each call. See gptl.h. */
#ifndef GPTLMPI_H
#define GPTLMPI_H

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Rank 0 of `comm` writes statistics over the ranks, to timing.summary or to its own `path`. */
int GPTLpr_summary(MPI_Comm comm);
int GPTLpr_summary_file(MPI_Comm comm, const char *path);

/* A barrier, timed as `name`. */
int GPTLbarrier(MPI_Comm comm, const char *name);

#ifdef __cplusplus
}
#endif

#endif
