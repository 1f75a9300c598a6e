/* Reads a rank from the variables that launchers set. Safe before libc has started. */
#ifndef SONDE_STREAM_RANK_ENVIRONMENT_H
#define SONDE_STREAM_RANK_ENVIRONMENT_H

#include "common/stream/environment.h"
#include "common/stream/rank.h"

/* -1 if the variable holds no number that a rank or a size could be. */
static inline int32_t rank_variable(char *const *environment, const char *name)
{
    const char *digit = environment_find(environment, name);
    int32_t number = 0;

    if (!digit || !*digit)
        return -1;
    for (; *digit >= '0' && *digit <= '9' && number <= RAW_MOST_RANKS; digit++)
        number = 10 * number + (*digit - '0');
    return *digit || number > RAW_MOST_RANKS ? -1 : number;
}

static inline struct raw_rank rank_in_environment(char *const *environment)
{
    /* A batch script has SLURM_PROCID and SLURM_NTASKS too, but it is no step. */
    static const struct {
        const char *number, *size;
    } names[] = {
        [RAW_LAUNCHER_SLURM] = {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
        [RAW_LAUNCHER_PMI] = {"PMI_RANK", "PMI_SIZE"},
        [RAW_LAUNCHER_OPEN_MPI] = {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    };

    for (uint32_t launcher = RAW_LAUNCHER_OPEN_MPI; launcher != RAW_LAUNCHER_NONE; launcher--) {
        int32_t number = rank_variable(environment, names[launcher].number);
        int32_t size = rank_variable(environment, names[launcher].size);

        if (number == 0 && size == 1)
            break;
        if (number >= 0 && number < size)
            return (struct raw_rank){launcher, (uint32_t)number, (uint32_t)size};
    }
    return (struct raw_rank){0};
}

#endif
