/* Turns the streams' MPI records into the profile's ranks, calls and traffic. */
#ifndef SONDE_INGEST_MPI_H
#define SONDE_INGEST_MPI_H

#include "common/stream/mpi_record.h"
#include "tool/result/profile.h"

struct ingest;

/* The locations of the calls that led to a site, innermost first, and then NONE. */
struct mpi_callers {
    uint32_t calls[RAW_MPI_CALLERS];
};

struct mpi_site {
    uint32_t thread, location;
    struct mpi_callers callers;
    struct raw_mpi_site raw;
};

/* Starts zeroed. */
struct mpi_records {
    struct map ranks;                /* from a number to the profile's index */
    VEC(struct mpi_callers) callers; /* beside the profile's calls */
    bool has_several_jobs;
    const char *unseen_programs[RAW_MPI_NOT_WRAPPED + 1]; /* one for each cause */

    /* Of the image that is being read. */
    struct raw_mpi_rank rank; /* its size is 0 until it is read */
    VEC(struct mpi_site) sites;
    VEC(struct raw_mpi_traffic) traffic;
};

void mpi_read_header(struct ingest *ingest, const struct raw_header *header);

/* Calls that are still open are timed up to `end_ns`, on CLOCK_MONOTONIC. */
void mpi_finish_image(struct ingest *ingest, uint64_t end_ns);

/* Adds the notes, and frees the records. */
void mpi_end(struct ingest *ingest);

/* Moves the calls that the coarray run time made to the lines that called it. Call after mpi_end,
 * once functions have names. */
void mpi_place_calls(struct ingest *ingest);

#endif
