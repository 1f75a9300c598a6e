/* The markers that end the stacks of samples in a busy wait. MPI's have their calls instead. */
#ifndef SONDE_RESULT_SPINNING_H
#define SONDE_RESULT_SPINNING_H

#include "tool/result/profile.h"

#include <string.h>

enum spin {
    SPIN_NONE,
    SPIN_OPENMP_LOCK,
    SPIN_OPENMP_BARRIER,
    SPIN_OPENMP_TASKS,
    SPIN_OPENMP_IDLE,
    SPIN_OPENBLAS,
    SPIN_OPENBLAS_IDLE,
    SPIN_YIELD,
    SPIN_LOCK,
    SPINS
};

static inline const char *spin_marker(enum spin spin)
{
    static const char *const names[SPINS] = {
        "",
        "[spinning: OpenMP lock]",
        "[spinning: OpenMP barrier]",
        "[spinning: OpenMP tasks]",
        "[spinning: OpenMP idle]",
        "[spinning: OpenBLAS]",
        "[spinning: OpenBLAS idle]",
        "[spinning: sched_yield]",
        "[spinning: spin lock]",
    };

    return names[spin];
}

static inline enum spin function_spin(const struct function *function)
{
    for (enum spin spin = SPIN_NONE + 1; function->kind == FUNCTION_MARKER && spin < SPINS; spin++)
        if (strcmp(function->name, spin_marker(spin)) == 0)
            return spin;
    return SPIN_NONE;
}

static inline bool spin_is_idle(enum spin spin)
{
    return spin == SPIN_OPENMP_IDLE || spin == SPIN_OPENBLAS_IDLE;
}

static inline bool sample_is_spinning(const struct sample *sample)
{
    return sample->flags & (SAMPLE_MPI | SAMPLE_SPINNING);
}

#endif
