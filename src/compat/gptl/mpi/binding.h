/* What libgptl asks of the program's MPI. binding.c is compiled once for each MPI's header and
 * links none, so one libgptl serves them all, and programs without MPI too. No profiler counts
 * what a team does. */
#ifndef SONDE_GPTL_MPI_BINDING_H
#define SONDE_GPTL_MPI_BINDING_H

#include <stdbool.h>
#include <stdint.h>

/* Holds any MPI's MPI_Comm, an int or a pointer, and is passed in the same register. */
typedef uintptr_t gptl_comm;

struct gptl_team {
    gptl_comm comm;
    int rank, size;
};

struct gptl_binding {
    bool (*is_loaded)(void);  /* the rest needs this */
    bool (*observe)(void);    /* shows MPI calls to call_timers.h; false without the wrappers */
    bool (*is_running)(void); /* between MPI_Init and MPI_Finalize; all below need this */
    int (*world_rank)(void);
    gptl_comm (*from_fortran)(int handle);
    bool (*is_null)(gptl_comm comm);
    bool (*barrier)(gptl_comm comm);
    /* Makes a private communicator of the same ranks. Returns NULL, or else the cause. */
    const char *(*open)(gptl_comm comm, struct gptl_team *team);
    void (*close)(const struct gptl_team *team); /* waits for all its ranks */
    bool (*send)(const struct gptl_team *team, int rank, const void *data, int size);
    bool (*receive)(const struct gptl_team *team, int rank, void *data, int size);
};

/* That of the MPI in this process; NULL if it has none that sonde was built for. */
const struct gptl_binding *gptl_binding(void);

#endif
