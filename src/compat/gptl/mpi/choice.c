/* Finds which MPI the program has loaded. */
#include "compat/gptl/mpi/binding.h"
#include "compat/gptl/rank.h"

#include <stddef.h>

/* Absent for an MPI that the build did not find. */
extern const struct gptl_binding gptl_binding_openmpi __attribute__((weak, visibility("hidden")));
extern const struct gptl_binding gptl_binding_mpich __attribute__((weak, visibility("hidden")));

const struct gptl_binding *gptl_binding(void)
{
    const struct gptl_binding *const built[] = {&gptl_binding_openmpi, &gptl_binding_mpich};

    for (size_t i = 0; i < sizeof built / sizeof built[0]; i++)
        if (built[i] && built[i]->is_loaded())
            return built[i];
    return NULL;
}

int gptl_world_rank(void)
{
    static _Atomic int rank = -1;
    const struct gptl_binding *mpi = gptl_binding();

    if (rank < 0 && mpi && mpi->is_running())
        rank = mpi->world_rank();
    return rank;
}
