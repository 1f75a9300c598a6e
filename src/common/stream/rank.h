/* A process's place in a parallel job, as its launcher tells it. */
#ifndef SONDE_STREAM_RANK_H
#define SONDE_STREAM_RANK_H

#include <stdint.h>

/* A later one may run inside an earlier one, as mpirun does inside a Slurm job. */
enum raw_launcher {
    RAW_LAUNCHER_NONE,
    RAW_LAUNCHER_SLURM,
    RAW_LAUNCHER_PMI,
    RAW_LAUNCHER_OPEN_MPI
};

enum { RAW_MOST_RANKS = 1 << 20 };

/* All zero outside a job, and in a job of one rank. */
struct raw_rank {
    uint32_t launcher; /* of enum raw_launcher */
    uint32_t number, size;
};

#endif
