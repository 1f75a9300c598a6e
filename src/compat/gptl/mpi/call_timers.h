/* The MPI_ and sync_ timers, in a program that is linked with sonde's MPI wrappers. */
#ifndef SONDE_GPTL_MPI_CALL_TIMERS_H
#define SONDE_GPTL_MPI_CALL_TIMERS_H

#include "compat/gptl/mpi/binding.h"
#include "compat/gptl/table.h"

/* Begins a session's timing, if the wrappers are linked. False if there is no room for a meter. */
bool gptl_call_timers_begin(void);
void gptl_add_bytes_column(struct gptl_table *table);

/* Around a thread's outermost MPI call. `meeting` is the communicator of a collective call that
 * GPTLsync_mpi applies to, or else 0. */
void gptl_call_before(const char *name, gptl_comm meeting);
void gptl_call_after(const char *name, uint64_t bytes);

/* A barrier that gets no MPI_Barrier timer. A recording still sees it, as it is a real wait. */
bool gptl_untimed_barrier(const struct gptl_binding *mpi, gptl_comm comm);

#endif
