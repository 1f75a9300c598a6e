/* What counters keep for a process. */
#ifndef SONDE_COUNTERS_PROCESS_H
#define SONDE_COUNTERS_PROCESS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_WATCHES = 4096 };

/* A running set with an overflow handler. */
struct watch {
    _Atomic int tid; /* 0 if it is free */
    _Atomic bool is_visited;
    struct counter_set *_Atomic set;
};

/* The kernel zeroes it in the child of every kind of fork. */
struct counter_process {
    _Atomic uint64_t generation;
    _Atomic size_t watch_count;
    struct watch watches[MOST_WATCHES];
};

/* NULL until the first counter_generation. */
extern struct counter_process *_Atomic counter_process __attribute__((visibility("hidden")));

/* A number that none of this process's ancestors had; 0 without memory. */
uint64_t counter_generation(void);

/* For a result of counter_generation other than 0. */
static inline bool is_this_generation(uint64_t generation)
{
    return counter_process->generation == generation;
}

#endif
