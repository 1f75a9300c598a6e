/* All that the timers need to know of MPI; mpi/choice.c finds it out. */
#ifndef SONDE_GPTL_RANK_H
#define SONDE_GPTL_RANK_H

/* The rank in MPI_COMM_WORLD, or -1 if MPI has not been seen running. */
int gptl_world_rank(void);

#endif
