/* What the MPI wrappers keep up to date in place. Times are in ticks of the region clock, and
 * moments on CLOCK_MONOTONIC. */
#ifndef SONDE_STREAM_MPI_RECORD_H
#define SONDE_STREAM_MPI_RECORD_H

#include "common/stream/layout.h"

/* Written when MPI_Init returns. */
struct raw_mpi_rank {
    struct raw_record head;
    int32_t number, size; /* in MPI_COMM_WORLD */
    uint64_t init_ns;
    uint64_t finalize_ns; /* when MPI_Finalize was called, or 0 */
    char library[64];
};

enum { RAW_MPI_CALLERS = 6 };

/* The owner's calls of one function from one place. */
struct raw_mpi_site {
    struct raw_record head;
    raw_frame place;
    raw_frame callers[RAW_MPI_CALLERS]; /* innermost first, and then 0; all 0 if not walked */
    uint64_t calls;                     /* with the one that is open */
    uint64_t start;                     /* of that one, or 0 */
    uint64_t ticks, bytes;
    uint64_t late_bytes; /* that arrived after their call; any thread adds, under a lock */
    char name[40];
};

/* What the owner sent to one rank of MPI_COMM_WORLD, or fetched from its window. */
struct raw_mpi_traffic {
    struct raw_record head;
    uint32_t peer : 31;
    uint32_t is_fetched : 1;
    uint64_t messages, bytes;
};

#endif
