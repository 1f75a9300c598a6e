/* Adds the MPI wrappers to a program that needs them, and to no other. */
#ifndef SONDE_PRELOAD_MPI_H
#define SONDE_PRELOAD_MPI_H

#include <stddef.h>

/* The length of sonde's part of this LD_PRELOAD: the preload, and any wrappers after it. */
size_t mpi_own_preloads(const char *list);

/* Starts the program afresh with the wrappers for its MPI, if it lacks them. Call it before any
 * other constructor has run, and before the recording starts. */
void mpi_add_wrappers(char *const arguments[], char *environment[]);

/* Tells the recording if an MPI is loaded now whose calls it cannot see, and why. */
void mpi_note_unseen(void);

#endif
