/* Puts the parts of a job on one clock. Hosts agree roughly on the real time, not at all on
 * CLOCK_MONOTONIC; and all ranks leave MPI_Init at about the same moment. The messages of a traced
 * run have the last word. */
#ifndef SONDE_RESULT_MERGE_CLOCKS_H
#define SONDE_RESULT_MERGE_CLOCKS_H

#include "tool/result/merge_arrows.h"

struct part_clock {
    uint32_t host; /* below the number of parts */
    uint64_t start_unix_ns, start_clock_ns;
    bool has_init;
    uint64_t init_ns; /* since its start */

    /* Set by clocks_align. */
    uint64_t shift_ns; /* from the earliest start to its own */
    int64_t offset_ns; /* its CLOCK_MONOTONIC less the reference's */
};

/* Returns how many of the arrows no offsets could make run forwards. */
size_t clocks_align(struct part_clock *parts, size_t count, size_t reference,
                    struct arrows *arrows);

#endif
